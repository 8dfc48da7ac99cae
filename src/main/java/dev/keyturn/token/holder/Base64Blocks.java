package dev.keyturn.token.holder;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.Base64;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Changes what the base64 in a text says, and writes it back with the alphabet, padding and line breaks that it had. */
final class Base64Blocks {
    /** Tools wrap at 60, 64 or 76 letters. Shorter lines are values of their own. */
    private static final int NARROWEST_WRAP = 60;

    /** After a backslash comes the letter of an escape, such as JSON's line end. */
    private static final Pattern WORD = Pattern.compile("\\\\.|([\\w+/-]++={0,2})");

    private static final Pattern NEXT_LINE =
            Pattern.compile("((?:\\r?\\n|(?:\\\\r)?\\\\n)[ \\t]*+)([\\w+/-]++={0,2}|={1,2})(?=[\\r\\n\"'\\\\<]|\\z)");

    /** Gives a block's bytes back, changed or not. */
    interface Change {
        String apply(String decoded, int start, int end);
    }

    /**
     * One stretch of base64.
     *
     * @param lineBreak what stands between its lines; empty if it has only one
     */
    private record Block(int end, String letters, int width, String lineBreak) {
        /** Returns empty unless writing the same bytes back would give the same letters. */
        Optional<String> decoded() {
            try {
                String bytes = new String(
                        (isUrlSafe() ? Base64.getUrlDecoder() : Base64.getDecoder()).decode(letters), ISO_8859_1);
                return Optional.of(bytes).filter(each -> encoded(each).equals(letters));
            } catch (IllegalArgumentException e) {
                return Optional.empty();
            }
        }

        String spelling(String bytes) {
            String all = encoded(bytes);
            int step = lineBreak.isEmpty() ? Math.max(1, all.length()) : width;
            StringJoiner lines = new StringJoiner(lineBreak);
            for (int at = 0; at < all.length(); at += step) {
                lines.add(all.substring(at, Math.min(all.length(), at + step)));
            }
            return lines.toString();
        }

        private String encoded(String bytes) {
            Base64.Encoder encoder = isUrlSafe() ? Base64.getUrlEncoder() : Base64.getEncoder();
            return (letters.length() % 4 == 0 ? encoder : encoder.withoutPadding())
                    .encodeToString(bytes.getBytes(ISO_8859_1));
        }

        private boolean isUrlSafe() {
            return letters.indexOf('-') >= 0 || letters.indexOf('_') >= 0;
        }
    }

    private Base64Blocks() {}

    /** Text and bytes alike have one byte in each character. Blocks with fewer bytes than the given number are passed over. */
    static String edit(String text, int fewestBytes, Change change) {
        StringBuilder result = new StringBuilder();
        int done = 0;
        Matcher word = WORD.matcher(text);
        for (int at = 0; word.find(at); ) {
            at = word.end();
            if (word.start(1) < 0 || at - word.start() < Math.min(NARROWEST_WRAP, fewestBytes * 4 / 3)) {
                continue;
            }
            Block block = startingWith(word, text);
            at = block.end;
            Optional<String> bytes = block.decoded();
            if (bytes.isPresent()) {
                String changed = change.apply(bytes.get(), word.start(), block.end);
                if (!changed.equals(bytes.get())) {
                    result.append(text, done, word.start()).append(block.spelling(changed));
                    done = block.end;
                }
            }
        }
        return done == 0 ? text : result.append(text, done, text.length()).toString();
    }

    /** Takes in the following lines for as long as the one before is full. */
    private static Block startingWith(Matcher word, String text) {
        StringBuilder letters = new StringBuilder(word.group());
        int width = letters.length();
        int end = word.end();
        String lineBreak = "";
        Matcher next = NEXT_LINE.matcher(text);
        while (width >= NARROWEST_WRAP
                && letters.length() % width == 0
                && next.region(end, text.length()).lookingAt()
                && continues(letters, next.group(2), width)
                && (lineBreak.isEmpty() || lineBreak.equals(next.group(1)))) {
            lineBreak = next.group(1);
            letters.append(next.group(2));
            end = next.end();
        }
        return new Block(end, letters.toString(), width, lineBreak);
    }

    /** Wrapped base64 is padded, which tells its last line from a word such as the EOF of a here-document. */
    private static boolean continues(StringBuilder letters, String line, int width) {
        boolean ended = letters.charAt(letters.length() - 1) == '=' && letters.length() % 4 == 0;
        return !ended
                && (line.length() == width || (line.length() < width && (letters.length() + line.length()) % 4 == 0));
    }
}
