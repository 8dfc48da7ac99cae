package dev.keyturn.join.token;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Secret;
import dev.keyturn.base.file.InputFiles;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.CRC32;

/** The text of a token: a prefix with its kind and version, then unpadded URL-safe base64 of its bytes and a CRC-32 of both. */
public enum TokenEncoding {
    JOIN("kt", "a join token", "make one with 'keyturn join-token create'"),
    INIT("kti", "an init token", "make one with 'keyturn init-token': a typed one could be guessed");

    private static final Pattern NOISE = Pattern.compile("[\\s\\p{Z}\\p{Cf}\\\\\"'`\\u2018\\u2019\\u201c\\u201d]+");
    private static final Pattern COCKROACH = Pattern.compile("0[\\w-]{91}=?");

    private final String kind;
    private final String words;
    private final String remedy;

    TokenEncoding(String kind, String words, String remedy) {
        this.kind = kind;
        this.words = words;
        this.remedy = remedy;
    }

    public Secret wrap(byte[] content) {
        CRC32 sum = new CRC32();
        sum.update(prefix().getBytes(UTF_8));
        sum.update(content);
        return Secret.of(prefix()
                + Base64.getUrlEncoder()
                        .withoutPadding()
                        .encodeToString(ByteBuffer.allocate(content.length + Integer.BYTES)
                                .put(content)
                                .putInt((int) sum.getValue())
                                .array()));
    }

    /** Line breaks, spaces, quotes and comments may stand anywhere. No message repeats the text. */
    public byte[] unwrap(String pasted, String source) {
        String text = NOISE.matcher(InputFiles.withoutComments(pasted)).replaceAll("");
        if (!text.startsWith(prefix())) {
            throw somethingElse(text, source);
        }
        byte[] whole;
        try {
            whole = Base64.getUrlDecoder().decode(text.substring(prefix().length()));
        } catch (IllegalArgumentException e) {
            throw mistyped(source);
        }
        byte[] content = Arrays.copyOf(whole, Math.max(0, whole.length - Integer.BYTES));
        if (!wrap(content).equals(Secret.of(text))) {
            throw mistyped(source);
        }
        return content;
    }

    public BadInputException mistyped(String source) {
        return new BadInputException(
                "the token in " + source + " is mistyped or cut short: its checksum does not match",
                "copy it again, whole and with nothing beside it");
    }

    private BadInputException somethingElse(String text, String source) {
        if (text.matches(kind + "\\d+_.{20,}")) {
            return new BadInputException(
                    "the token in " + source + " is mistyped, or from a newer Keyturn",
                    "this one reads tokens that start with " + prefix());
        }
        if (COCKROACH.matcher(text).matches()) {
            return new BadInputException(
                    source + " holds a token of CockroachDB's own 'connect join', from versions 21.2 to 23.2",
                    "that hands a node the CA's key, and was removed in 24.1; " + remedy);
        }
        return Stream.of(values())
                .filter(other -> text.startsWith(other.prefix()))
                .findFirst()
                .map(other -> new BadInputException(
                        source + " holds " + other.words + ", not " + words,
                        "it is for 'keyturn " + other.name().toLowerCase(Locale.ROOT) + "'"))
                .orElseGet(() -> text.isEmpty()
                        ? new BadInputException(source + " is empty", "put the token there")
                        : new BadInputException(
                                "what " + source + " holds is mistyped, or not " + words + ": it does not start with "
                                        + prefix(),
                                remedy));
    }

    private String prefix() {
        return kind + "1_";
    }
}
