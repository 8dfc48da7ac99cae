package dev.keyturn.cert.renewal;

import dev.keyturn.base.Worded;
import dev.keyturn.cluster.saved.NodePattern;
import dev.keyturn.procedure.Pause;
import dev.keyturn.procedure.Resumption;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What only the administrator can say. Its word follows {@code --confirm}, and a plain resume says none of it. */
enum Consent implements Worded {
    /** Outside clients have what the pause asked for. */
    CLIENTS,
    /** The files of the nodes that have joined, as the pause listed them, may be replaced. */
    NEW_NODES;

    /** Returns what it takes to get past a pause, if trying again is not enough. */
    static Optional<Consent> askedBy(@Nullable Pause pause) {
        if (pause == null) {
            return Optional.empty();
        }
        return switch (pause.code()) {
            case CLIENTS_NEED_BUNDLE, OUTSIDE_CLIENTS, CLIENTS_GO_BACK -> Optional.of(CLIENTS);
            case NEW_NODES -> Optional.of(NEW_NODES);
            default -> Optional.empty();
        };
    }

    boolean isGivenIn(Resumption resumption) {
        return words(resumption).anyMatch(word()::equals);
    }

    /** Returns the nodes that the administrator vouches for: all that is confirmed, but for the words of consent. */
    static List<NodePattern> confirmedNodes(Resumption resumption) {
        return words(resumption)
                .filter(each -> Worded.find(values(), each).isEmpty())
                .flatMap(each -> NodePattern.parseList(each).stream())
                .toList();
    }

    private static Stream<String> words(Resumption resumption) {
        return resumption.confirmed().stream()
                .flatMap(list -> Stream.of(list.split(",", -1)))
                .map(String::strip);
    }
}
