package dev.keyturn.cert.journal;

import static java.util.stream.Collectors.joining;

import dev.keyturn.base.Json;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Worded;
import dev.keyturn.procedure.model.Remedy;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What follows the rollover for a stolen key.
 *
 * @param leftovers what the node held besides its key, and what else the rollover does not mend
 * @param sessions says which sessions were ended; empty until they have been
 */
public record Aftermath(List<Leftover> leftovers, String sessions, List<PortCheck> ports) {
    /** Something that the administrator has yet to do. The remedy is null where Keyturn has no part in it. */
    public record Leftover(
            String what, String advice, @Nullable Remedy remedy) {}

    /** What one port did with a certificate from the old CA. */
    public record PortCheck(String node, String port, Outcome outcome) {}

    /** The words are a promise to scripts. */
    public enum Outcome implements Worded {
        REFUSES,
        VERIFIES_NONE,
        UNKNOWN
    }

    public Aftermath leaving(Leftover more) {
        return new Aftermath(
                Stream.concat(leftovers.stream(), Stream.of(more)).distinct().toList(), sessions, ports);
    }

    public Aftermath ended(String words) {
        return new Aftermath(leftovers, words, ports);
    }

    public Aftermath checked(List<PortCheck> all) {
        return new Aftermath(leftovers, sessions, all);
    }

    List<String> notes() {
        List<String> notes = new ArrayList<>();
        if (!sessions.isEmpty()) {
            notes.add(sessions);
        }
        byPort(Outcome.REFUSES)
                .ifPresent(words -> notes.add("These ports refused a certificate from the old CA: " + words + "."));
        byPort(Outcome.VERIFIES_NONE)
                .ifPresent(words -> notes.add(
                        "These ports verify no client, so no certificate keeps anybody out of them: " + words + "."));
        return notes;
    }

    List<NotChecked> open() {
        List<NotChecked> open = new ArrayList<>();
        byPort(Outcome.UNKNOWN)
                .ifPresent(words -> open.add(new NotChecked(
                        "ports",
                        "it could not be shown that these refuse the old CA, which takes a certificate from it: "
                                + words)));
        leftovers.forEach(each -> open.add(new NotChecked(each.what, each.advice)));
        return open;
    }

    void describe(Json json) {
        json.put(
                "ports",
                ports.stream()
                        .map(each -> new Json()
                                .put("node", each.node)
                                .put("port", each.port)
                                .put("oldCa", each.outcome.word()))
                        .toList());
    }

    private Optional<String> byPort(Outcome outcome) {
        Map<String, List<String>> nodes = new TreeMap<>();
        ports.stream()
                .filter(each -> each.outcome == outcome)
                .forEach(each -> nodes.computeIfAbsent(each.port, port -> new ArrayList<>())
                        .add(each.node));
        return Optional.of(nodes.entrySet().stream()
                        .map(port -> port.getKey() + " on " + PlainText.few(port.getValue()))
                        .collect(joining("; ")))
                .filter(words -> !words.isEmpty());
    }
}
