package dev.keyturn.activity;

import java.util.Collection;
import java.util.Comparator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Takes the arguments of {@code run} holders out of a text that leaves this workstation, since one may be a password. */
public final class CommandLines {
    private static final String CUT = " \u2026";
    private static final String PROGRAM = "(run(?:@[^:\\s]+)?:)(?:\\w+=(?:'[^']*'|\"[^\"]*\"|\\S)*+\\s*)*+(\\S*+)";
    private static final Pattern HOLDER = Pattern.compile(PROGRAM + ".*", Pattern.DOTALL);
    private static final Pattern UNCUT =
            Pattern.compile("(?<![\\w-])(?=run\\S*:\\S)" + PROGRAM + "(?!" + CUT + ").*", Pattern.DOTALL);

    private CommandLines() {}

    /** Cuts each of these holders that is a command down to its program. */
    public static String shortened(String text, Collection<String> holders) {
        String rest = text;
        for (String holder : holders.stream()
                .filter(each -> each.startsWith("run"))
                .sorted(Comparator.comparingInt(each -> -each.length()))
                .toList()) {
            Matcher command = HOLDER.matcher(holder);
            if (command.matches()) {
                rest = rest.replaceAll(
                        Pattern.quote(holder) + "(?!" + CUT + ")",
                        Matcher.quoteReplacement(command.group(1) + command.group(2) + CUT));
            }
        }
        return shortened(rest);
    }

    /** Nothing shows where a command that is not known ends, so the rest of the text goes with it. */
    public static String shortened(String text) {
        return UNCUT.matcher(text).replaceFirst("$1$2" + CUT);
    }
}
