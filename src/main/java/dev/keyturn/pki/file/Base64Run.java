package dev.keyturn.pki.file;

import java.util.ArrayList;
import java.util.Base64;
import java.util.List;

/** A stretch of base64 with no armour, perhaps over several lines, as in a Kubernetes secret or a pasted field. */
@SuppressWarnings("ArrayRecordComponent") // It is read once, and never compared.
record Base64Run(int start, byte[] bytes) {
    private static final int SHORTEST = 60;
    private static final int SHORTEST_LINE = 40;

    static List<Base64Run> all(String text, int from, int to) {
        List<Base64Run> runs = new ArrayList<>();
        for (int at = from; at < to; at++) {
            int start = at;
            int end = wordEnd(text, at, to);
            at = end;
            if (end - start < SHORTEST_LINE) {
                continue;
            }
            StringBuilder letters = new StringBuilder().append(text, start, end);
            for (int length = end - start; length >= SHORTEST_LINE; ) {
                int next = nextLine(text, at, to);
                end = wordEnd(text, next, to);
                // A key of the next field is followed by a colon or a dot.
                if (next == at
                        || end == next
                        || (end < to && text.charAt(end) > ' ' && "=\"',<".indexOf(text.charAt(end)) < 0)) {
                    break;
                }
                letters.append(text, next, end);
                length = end - next;
                at = end;
            }
            // One letter left over holds no byte.
            letters.setLength(letters.length() - (letters.length() % 4 == 1 ? 1 : 0));
            if (letters.length() >= SHORTEST) {
                runs.add(new Base64Run(start, Base64.getDecoder().decode(letters.toString())));
            }
        }
        return runs;
    }

    /** Returns the position past the white space, unless that holds an empty line. */
    private static int nextLine(String text, int from, int to) {
        int at = from;
        for (int breaks = 0; at < to && (text.charAt(at) <= ' ' || text.charAt(at) == '\u00a0'); at++) {
            if (text.charAt(at) == '\n' && ++breaks > 1) {
                return from;
            }
        }
        return at;
    }

    private static int wordEnd(String text, int from, int to) {
        int at = from;
        while (at < to
                && text.charAt(at) < 128
                && (Character.isLetterOrDigit(text.charAt(at)) || text.charAt(at) == '+' || text.charAt(at) == '/')) {
            at++;
        }
        return at;
    }
}
