package dev.keyturn.base;

import static java.util.stream.Collectors.joining;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;

/** Keeps text from a cluster, a certificate or a command inert wherever it is shown. */
public final class PlainText {
    private static final Pattern SECRET_SHAPE =
            Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}|kti?\\d_[\\w-]{20,}");
    private static final Pattern SHELL_SAFE = Pattern.compile("[A-Za-z0-9_@%+=:,./-]+");

    private PlainText() {}

    /** Returns the text as one line, with control and direction characters spelled out so that a terminal does not obey them. */
    public static String line(String text) {
        int plain = 0;
        while (plain < text.length() && text.charAt(plain) >= ' ' && text.charAt(plain) <= '~') {
            plain++;
        }
        if (plain == text.length()) {
            return text;
        }
        StringBuilder out = new StringBuilder(text.length()).append(text, 0, plain);
        for (int i = plain; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c == '\n' || c == '\r' || c == '\t') {
                out.append(' ');
            } else if (Character.isISOControl(c) || (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069)) {
                out.append(String.format("\\u%04x", (int) c));
            } else {
                out.append(c);
            }
        }
        return out.toString();
    }

    public static String shorten(String text, int most) {
        return text.length() <= most ? text : text.substring(0, most - 3) + "...";
    }

    /** Hides everything shaped like an ACL secret, a join token or an init token, for text whose origin is not known. */
    public static String hideSecrets(String text) {
        return SECRET_SHAPE.matcher(text).replaceAll(Secret.REDACTED);
    }

    /** Returns the start of what another program said as one line, with whatever looks like a secret hidden. */
    public static String excerpt(String said, int most) {
        return shorten(line(hideSecrets(said)).strip(), most);
    }

    /** Quotes the text as one argument for a POSIX shell. */
    public static String shellWord(String text) {
        return SHELL_SAFE.matcher(text).matches() ? text : "'" + text.replace("'", "'\\''") + "'";
    }

    /** Quotes the words as one command for a POSIX shell. */
    public static String shellLine(List<String> words) {
        return words.stream().map(PlainText::shellWord).collect(joining(" "));
    }

    /** Words a number with a regular English noun: "1 agent", "3 agents". */
    public static String count(long amount, String noun) {
        return amount + " " + noun + (amount == 1 ? "" : "s");
    }

    /** Lists the first few items, and how many more there are. */
    public static String few(Collection<String> items) {
        return atMost(5, items);
    }

    /** Lists that many items, and counts the rest. */
    public static String atMost(int most, Collection<String> items) {
        String first = items.stream().limit(most).collect(joining(", "));
        return items.size() <= most ? first : first + " and " + (items.size() - most) + " more";
    }

    /** Lists the first few items by their names. */
    public static <T> String few(Collection<T> items, Function<? super T, String> name) {
        return few(items.stream().map(name).toList());
    }

    /** Writes a time for people. It is in UTC, as servers log it, so that it reads the same on every machine. */
    public static String time(Instant instant) {
        return rfc3339(instant).replace('T', ' ').replace("Z", " UTC");
    }

    /** Adds how far it is from now. */
    public static String time(Instant instant, Instant now) {
        Duration left = Duration.between(now, instant);
        return time(instant) + " ("
                + (left.abs().toMinutes() < 1
                        ? "just now"
                        : left.isNegative() ? Durations.roughly(left.abs()) + " ago" : "in " + Durations.roughly(left))
                + ")";
    }

    /** Writes a time for programs. */
    public static String rfc3339(Instant instant) {
        return instant.truncatedTo(ChronoUnit.SECONDS).toString();
    }

    /** Returns the name of something that is saved, such as a schedule. */
    public static String requireName(String typed, String noun) {
        if (!typed.strip().matches("[\\p{L}\\p{N}][\\p{L}\\p{N} ._-]{0,63}")) {
            throw new BadInputException(
                    "'" + shorten(hideSecrets(typed), 70) + "' cannot name a " + noun,
                    "use up to 64 letters, digits, spaces, dots, hyphens and underscores");
        }
        return typed.strip();
    }
}
