package dev.keyturn.token.rotation;

import static java.util.stream.Collectors.toSet;

import dev.keyturn.store.Transaction;
import dev.keyturn.token.holder.AgentHolder;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.inventory.TokenNote;
import dev.keyturn.token.inventory.TokenNotes;
import dev.keyturn.token.journal.Delivery;
import dev.keyturn.token.journal.Rotation;
import dev.keyturn.token.journal.RotationOptions;
import dev.keyturn.token.journal.RotationRun;
import dev.keyturn.token.journal.TokenSide;
import dev.keyturn.token.journal.TrialMarkers;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Ends a rotation, and moves what is remembered about its holders to the token that they now have. */
final class RotationCompletion {
    private RotationCompletion() {}

    static void finish(RotationRun run) {
        TrialMarkers.clear(run);
        Rotation rotation = run.now();
        run.execution.finish(run.change(edit -> {
                    edit.baseline = null;
                    if (rotation.reverse()) {
                        edit.eraseSecrets();
                    } else {
                        edit.done = run.time();
                    }
                })
                .with(rotation.reverse() ? afterRollback(run) : afterRotation(run)));
    }

    private static Consumer<Transaction> afterRotation(RotationRun run) {
        Rotation rotation = run.now();
        RotationOptions terms = rotation.terms();
        return draft -> {
            Duration maxAge = TokenNotes.read(
                            draft, rotation.cluster(), rotation.old().accessor())
                    .maxAge();
            run.tokenNote(TokenSide.OLD, note -> TokenNote.NONE)
                    .andThen(run.tokenNote(
                            TokenSide.NEW,
                            note -> note.withHolders(terms.holders())
                                    .withInitialManagement(terms.configurationFollows())
                                    .withMaxAge(maxAge == null ? note.maxAge() : maxAge)))
                    .accept(draft);
        };
    }

    /** The holders that were named stay remembered, but for a slot that has its own token back. */
    private static Consumer<Transaction> afterRollback(RotationRun run) {
        Rotation rotation = run.now();
        Set<Holder> others = rotation.deliveries().stream()
                .filter(each -> each.displaced() != null)
                .map(Delivery::holder)
                .collect(toSet());
        Stream<Holder> named = rotation.terms().holders().stream();
        List<Holder> holders = others.isEmpty()
                ? named.toList()
                : Stream.concat(
                                named.filter(each -> !(each instanceof AgentHolder)),
                                rotation.deliveries().stream()
                                        .map(Delivery::holder)
                                        .filter(each -> each instanceof AgentHolder && !others.contains(each)))
                        .toList();
        return run.tokenNote(TokenSide.NEW, note -> TokenNote.NONE)
                .andThen(run.tokenNote(
                        TokenSide.OLD,
                        note -> note.withHolders(
                                rotation.done() != null
                                        ? holders
                                        : Stream.concat(note.holders().stream(), holders.stream())
                                                .distinct()
                                                .toList())));
    }
}
