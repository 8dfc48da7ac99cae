package dev.keyturn.tokens;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;

import dev.keyturn.base.Secret;
import java.util.List;
import java.util.regex.Pattern;

/** Finds and replaces a secret in a file or value without touching any other byte. */
public final class SecretContent {
    // Read as Latin-1, every byte is one character, so the rest survives whatever its encoding.
    private final String bytes;

    public SecretContent(byte[] content) {
        this.bytes = new String(content, ISO_8859_1);
    }

    public boolean holds(Secret secret) {
        return !secret.isEmpty() && spellings(secret).stream().anyMatch(bytes::contains);
    }

    public byte[] replacing(Secret from, Secret to) {
        List<String> before = spellings(from);
        List<String> after = spellings(to);
        return bytes.replace(before.get(0), after.get(0))
                .replace(before.get(1), after.get(1))
                .getBytes(ISO_8859_1);
    }

    /** Whether this is a Consul configuration that names the secret as its initial management token. */
    public boolean namesAsInitialManagement(Secret secret) {
        return Pattern.compile("\\b(master|initial_management|acl_master_token)\"?\\s*[:=]\\s*\""
                        + Pattern.quote(secret.reveal()))
                .matcher(bytes)
                .find();
    }

    /** As plain bytes, and with a zero between the letters, which is how both kinds of UTF-16 have it. */
    private static List<String> spellings(Secret secret) {
        String plain = new String(secret.utf8(), ISO_8859_1);
        return List.of(plain, plain.chars().mapToObj(Character::toString).collect(joining("\0")));
    }
}
