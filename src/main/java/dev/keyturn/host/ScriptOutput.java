package dev.keyturn.host;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Holds what the script on a node said in one call, in its order. */
record ScriptOutput(List<Answer> all) {
    private static final String START = "\0keyturn-answers\0";

    /** Holds one statement: the word tells its kind, and the name which file or process it is about. */
    record Answer(String word, String name, String text) {
        /** Decodes the text from hex. Returns empty if the node's reading broke off. */
        Optional<byte[]> bytes() {
            try {
                return Optional.of(HexFormat.of().parseHex(text.replace(" ", "").replace("\n", "")));
            } catch (IllegalArgumentException e) {
                return Optional.empty();
            }
        }
    }

    /** Returns whether the script got to run. A login may print anything before it does. */
    static boolean began(String output) {
        return output.contains(START);
    }

    /** Returns empty unless the script ran to its end. */
    static Optional<ScriptOutput> parse(String output) {
        if (!began(output)) {
            return Optional.empty();
        }
        String[] fields =
                output.substring(output.indexOf(START) + START.length()).split("\0", -1);
        List<Answer> answers = new ArrayList<>();
        for (int i = 0; i + 3 < fields.length; i += 3) {
            if (fields[i].equals("end")) {
                return Optional.of(new ScriptOutput(answers));
            }
            answers.add(new Answer(fields[i], fields[i + 1], fields[i + 2]));
        }
        return Optional.empty();
    }

    Optional<String> find(String word) {
        return saying(word).map(Answer::text).findFirst();
    }

    /** Throws if the script said that it failed. Its reason follows the message. */
    ScriptOutput require(ErrorCode code, String message, String hint) {
        find("failed").ifPresent(why -> {
            throw new KeyturnException(code, message + ": " + why, hint);
        });
        return this;
    }

    /** Returns the empty text if the script did not say the word. */
    String text(String word) {
        return find(word).orElse("");
    }

    Stream<String> texts(String word) {
        return saying(word).map(Answer::text);
    }

    Optional<byte[]> bytes(String word) {
        return saying(word).flatMap(answer -> answer.bytes().stream()).findFirst();
    }

    /** Returns as one text the bytes of all answers with this word. */
    String decoded(String word) {
        return saying(word)
                .flatMap(answer -> answer.bytes().stream())
                .map(bytes -> new String(bytes, UTF_8))
                .collect(joining());
    }

    /** Groups the answers by the file or process that they are about, in the order of those names. */
    Map<String, ScriptOutput> byName() {
        return all.stream()
                .collect(Collectors.groupingBy(
                        Answer::name,
                        TreeMap::new,
                        Collectors.collectingAndThen(Collectors.toList(), ScriptOutput::new)));
    }

    private Stream<Answer> saying(String word) {
        return all.stream().filter(answer -> answer.word.equals(word));
    }
}
