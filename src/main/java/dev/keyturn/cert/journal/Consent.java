package dev.keyturn.cert.journal;

import dev.keyturn.base.Worded;
import dev.keyturn.cluster.saved.NodePattern;
import dev.keyturn.procedure.model.OpenAction;
import dev.keyturn.procedure.model.Pause;
import dev.keyturn.procedure.model.Resumption;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What only the administrator can say. Its word follows {@code --confirm}, and a plain resume says none of it. */
public enum Consent implements Worded {
    /** Outside clients have what the pause asked for. */
    CLIENTS,
    /** The files of the nodes that have joined, as the pause listed them, may be replaced. */
    NEW_NODES;

    /** Returns what it takes to get past a pause, if trying again is not enough. */
    public static Optional<Consent> askedBy(@Nullable Pause pause) {
        if (pause == null) {
            return Optional.empty();
        }
        return switch (pause.code()) {
            case CLIENTS_NEED_BUNDLE, OUTSIDE_CLIENTS, CLIENTS_GO_BACK -> Optional.of(CLIENTS);
            case NEW_NODES -> Optional.of(NEW_NODES);
            default -> Optional.empty();
        };
    }

    public boolean isGivenIn(Resumption resumption) {
        return words(resumption).anyMatch(word()::equals);
    }

    /** Returns the nodes that the administrator vouches for: all that is confirmed, but for the words of consent. */
    public static List<NodePattern> confirmedNodes(Resumption resumption) {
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

    /** Returns the action that gives it, after a question that says what follows. */
    OpenAction action(String id, Pause pause) {
        String next = switch (pause.code()) {
            case CLIENTS_NEED_BUNDLE ->
                "Nodes will now serve certificates from the new CA. A client that lacks the new bundle can no longer connect.";
            case OUTSIDE_CLIENTS ->
                "The old CA will now be removed. A client that lacks the new bundle, or still signs in with a certificate from the old CA, can no longer connect.";
            case CLIENTS_GO_BACK ->
                "The new CA will now be removed. A client that lacks the old CA, or signs in with a certificate from the new one, can no longer connect.";
            default -> pause.message();
        };
        OpenAction.Question question = this == CLIENTS
                ? new OpenAction.Question("Are all outside clients ready?", next, "They are ready")
                : new OpenAction.Question("Replace the files of the new nodes?", next, "Include them");
        return OpenAction.of(
                        OpenAction.Type.CONSENT, id, this == CLIENTS ? "Clients are ready…" : "Include these nodes…")
                .bringing(Resumption.confirming(List.of(word())))
                .ranked(OpenAction.Rank.REMEDY)
                .asking(question);
    }
}
