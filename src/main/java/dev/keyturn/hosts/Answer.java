package dev.keyturn.hosts;

import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;

/** One thing that the script on a node said. */
record Answer(String word, String name, String text) {
    private static final String START = "\0keyturn-answers\0";

    /** Whether the script got to run. A login may print anything before it does. */
    static boolean began(String output) {
        return output.contains(START);
    }

    /** Empty unless the script ran to its end. */
    static Optional<List<Answer>> parse(String output) {
        if (!began(output)) {
            return Optional.empty();
        }
        String[] fields =
                output.substring(output.indexOf(START) + START.length()).split("\0", -1);
        List<Answer> answers = new ArrayList<>();
        for (int i = 0; i + 3 < fields.length; i += 3) {
            if (fields[i].equals("end")) {
                return Optional.of(answers);
            }
            answers.add(new Answer(fields[i], fields[i + 1], fields[i + 2]));
        }
        return Optional.empty();
    }

    boolean is(String wanted) {
        return word.equals(wanted);
    }

    /** Empty if reading them broke off. */
    Optional<byte[]> bytes() {
        try {
            return Optional.of(HexFormat.of().parseHex(text.replace(" ", "").replace("\n", "")));
        } catch (IllegalArgumentException e) {
            return Optional.empty();
        }
    }
}
