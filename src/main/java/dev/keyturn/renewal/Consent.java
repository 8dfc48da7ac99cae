package dev.keyturn.renewal;
import dev.keyturn.engine.Resumption;
import dev.keyturn.engine.Pause;
import java.util.List;
import org.jspecify.annotations.Nullable;
import java.util.Optional;
import java.util.stream.Stream;
import dev.keyturn.cluster.NodePattern;

/** What only the administrator can say. A plain resume says none of it. */
public enum Consent {
/** Outside clients have what the pause asked for. */
CLIENTS("clients"),
/** The files of the nodes that have joined, as the pause listed them, may be replaced. */
NEW_NODES("new-nodes");

/** This follows {@code --confirm}. */
final String word;

Consent(String word) {
this.word = word;
}

/** Returns what it takes to get past a pause, if trying again is not enough. */
static Optional<Consent> askedBy(@Nullable Pause pause) {
return switch (pause == null ? "" : pause.code()) {
case Pause.CLIENTS_TRUST, Pause.CLIENTS, Pause.CLIENTS_BACK -> Optional.of(CLIENTS);
case Pause.NEW_NODES -> Optional.of(NEW_NODES);
default -> Optional.empty();
};
}

boolean isGivenIn(Resumption resumption) {
return words(resumption).anyMatch(word::equals);
}

/** Returns the nodes that the administrator vouches for: all that is confirmed, but for the words of consent. */
static List<NodePattern> confirmedNodes(Resumption resumption) {
return words(resumption).filter(each -> Stream.of(values()).noneMatch(consent -> consent.word.equals(each))).flatMap(each -> NodePattern.parseList(each).stream()).toList();
}

private static Stream<String> words(Resumption resumption) {
return resumption.confirmed().stream().flatMap(list -> Stream.of(list.split(",", -1))).map(String::strip);
}
}
