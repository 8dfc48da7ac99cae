package dev.keyturn.base;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the flags on another program's command line. */
public final class Flags {
    private Flags() {}

    /** Returns every value, given after {@code =} or as the next argument, of the flags that match the pattern. */
    public static List<String> values(List<String> arguments, String flagPattern) {
        Pattern pattern = Pattern.compile("(?s)(?:" + flagPattern + ")(?:=(.*))?");
        List<String> values = new ArrayList<>();
        for (int i = 0; i < arguments.size(); i++) {
            Matcher flag = pattern.matcher(arguments.get(i));
            if (flag.matches() && (flag.group(1) != null || i + 1 < arguments.size())) {
                values.add(flag.group(1) != null ? flag.group(1) : arguments.get(i + 1));
            }
        }
        return values;
    }
}
