package dev.keyturn.token.holder;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.keyturn.base.Secret;
import dev.keyturn.base.file.InputFiles;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Finds and replaces a secret in a file or value, in each spelling that it has there, without touching any other byte. */
public final class SecretContent {
    /** A Kubernetes Secret inside cloud-init's data is base64 within base64. */
    private static final int DEEPEST = 2;

    private static final int UUID_LENGTH = 36;

    // Read as Latin-1, every byte is one character, so the rest survives whatever its encoding.
    private final String bytes;

    public SecretContent(byte[] content) {
        this.bytes = new String(content, ISO_8859_1);
    }

    public boolean holds(Secret secret) {
        // It holds the secret exactly if a replacement would change it.
        return !secret.isEmpty()
                && !replaced(bytes, letters(secret), "", true, 0).equals(bytes);
    }

    /** Returns every UUID in it, in any spelling. These are all the secrets that it can hold, but for one that is no UUID. */
    public Set<Secret> uuids() {
        Set<Secret> found = new HashSet<>();
        collectUuids(bytes, 0, found);
        return found;
    }

    /** Returns whether the secret would be among {@link #uuids}. */
    public static boolean isUuid(Secret secret) {
        return TokenValues.isUnmistakable(secret.reveal());
    }

    /** Returns the UUIDs that are the value of a setting for Consul's token. */
    public Set<Secret> tokenSettings() {
        return valuesOf(TokenValues.CONSUL_SETTING);
    }

    /** Returns the UUIDs that are meant as the token, in content that is known to be for Consul's. Nomad's and Vault's own tokens can look the same. */
    public Set<Secret> tokens() {
        Set<Secret> settings = tokenSettings();
        return !settings.isEmpty()
                        || Pattern.compile("(?i)nomad|vault").matcher(bytes).find()
                ? settings
                : bareUuid().map(Set::of).orElseGet(() -> valuesOf(TokenValues.ANY_SETTING));
    }

    /** Returns the secret if the content is nothing but a UUID. */
    public Optional<Secret> bareUuid() {
        return Optional.of(Secret.of(bytes.strip())).filter(SecretContent::isUuid);
    }

    /** Returns it with the secret put in, if it is blank or has exactly one setting with no value that can be for Consul's token. */
    public Optional<byte[]> filling(Secret secret) {
        List<Integer> gaps = bytes.isBlank()
                ? List.of(0)
                : TokenValues.BLANK_SETTING
                        .matcher(bytes)
                        .results()
                        .map(MatchResult::end)
                        .filter(end -> TokenValues.isForConsul(bytes, end))
                        .toList();
        return gaps.size() == 1
                ? Optional.of(new StringBuilder(bytes)
                        .insert(gaps.get(0), letters(secret))
                        .toString()
                        .getBytes(ISO_8859_1))
                : Optional.empty();
    }

    /** Returns whether the secret's letters are there at all, if only as part of something else. */
    public boolean mentions(Secret secret) {
        return !secret.isEmpty() && bytes.contains(letters(secret));
    }

    public byte[] replacing(Secret from, Secret to) {
        return (from.isEmpty() ? bytes : replaced(bytes, letters(from), letters(to), true, 0)).getBytes(ISO_8859_1);
    }

    /** Returns whether this is a Consul configuration that names the secret as its initial management token. */
    public boolean namesAsInitialManagement(Secret secret) {
        return Pattern.compile("(?i)\\b(master|initial_management|acl_master_token)\"?\\s*[:=]\\s*\""
                        + Pattern.quote(letters(secret)) + "\"")
                .matcher(InputFiles.withoutComments(bytes))
                .find();
    }

    /** The last but one parameter says whether content that is nothing but the secret counts as the token. */
    private static String replaced(String content, String from, String to, boolean mayBeBare, int depth) {
        if (content.startsWith("\u00ff\u00fe") || content.startsWith("\u00fe\u00ff")) {
            Charset wide = content.charAt(0) == '\u00ff' ? UTF_16LE : UTF_16BE;
            byte[] original = content.getBytes(ISO_8859_1);
            byte[] narrow = new String(original, wide).getBytes(UTF_8);
            if (Arrays.equals(new String(narrow, UTF_8).getBytes(wide), original)) {
                String changed = replaced(new String(narrow, ISO_8859_1), from, to, mayBeBare, depth);
                return new String(new String(changed.getBytes(ISO_8859_1), UTF_8).getBytes(wide), ISO_8859_1);
            }
        }
        String plain = TokenValues.isUnmistakable(from)
                ? content.replace(from, to).replace(widened(from), widened(to))
                : TokenValues.replaceWord(content, from, to, mayBeBare);
        return depth == DEEPEST
                ? plain
                : Base64Blocks.edit(plain, from.length(), (decoded, start, end) -> {
                    boolean bare = !TokenValues.isUnmistakable(from)
                            && decoded.strip().length() <= 4 * from.length()
                            && TokenValues.isToken(plain, start, end, from, mayBeBare);
                    return replaced(decoded, from, to, bare, depth + 1);
                });
    }

    private static void collectUuids(String content, int depth, Set<Secret> found) {
        // Without its zeros, UTF-16 reads as ASCII.
        String narrow = content.replace("\0", "");
        TokenValues.UUID.matcher(narrow).results().forEach(uuid -> found.add(Secret.of(uuid.group())));
        if (depth < DEEPEST) {
            Base64Blocks.edit(narrow, UUID_LENGTH, (decoded, start, end) -> {
                collectUuids(decoded, depth + 1, found);
                return decoded;
            });
        }
    }

    private Set<Secret> valuesOf(Pattern setting) {
        return setting.matcher(bytes.replace("\0", ""))
                .results()
                .map(found -> Secret.of(found.group(1)))
                .collect(toSet());
    }

    private static String letters(Secret secret) {
        return new String(secret.utf8(), ISO_8859_1);
    }

    /** Puts a zero between the letters, as both kinds of UTF-16 do. */
    private static String widened(String letters) {
        return letters.chars().mapToObj(Character::toString).collect(joining("\0"));
    }
}
