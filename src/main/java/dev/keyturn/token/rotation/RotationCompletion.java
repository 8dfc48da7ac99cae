package dev.keyturn.token.rotation;

import static java.util.stream.Collectors.toSet;

import dev.keyturn.store.Transaction;
import dev.keyturn.token.holder.AgentHolder;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.holder.RestartHolder;
import dev.keyturn.token.inventory.TokenNote;
import dev.keyturn.token.inventory.TokenNotes;
import dev.keyturn.token.journal.Delivery;
import dev.keyturn.token.journal.KnownBreakage;
import dev.keyturn.token.journal.Rotation;
import dev.keyturn.token.journal.RotationOptions;
import dev.keyturn.token.journal.RotationRun;
import dev.keyturn.token.journal.TokenSide;
import dev.keyturn.token.journal.TrialMarkers;
import dev.keyturn.token.search.TokenMaps;
import java.util.List;
import java.util.Optional;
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
                .with(draft -> Optional.ofNullable(rotation.baseline())
                        .ifPresent(baseline -> draft.put(
                                KnownBreakage.TABLE, rotation.cluster(), new KnownBreakage(baseline.excused()))))
                .with(
                        switch (rotation.terms().purpose()) {
                            case ROTATION -> rotation.reverse() ? afterRollback(run) : afterRotation(run);
                            case CREATION, DELIVERY -> afterHandover(run);
                            case RETIREMENT ->
                                run.tokenNote(
                                        TokenSide.OLD,
                                        note -> !rotation.reverse()
                                                ? TokenNote.NONE
                                                : rotation.done() == null
                                                        ? note
                                                        : rotation.terms().oldNote());
                        }));
        if (rotation.terms().purpose().isHandover() && !rotation.reverse()) {
            TokenMaps.served(
                    run.around.preferences(),
                    rotation.cluster(),
                    rotation.old().accessor(),
                    rotation.deliveries().stream().map(Delivery::holder).toList());
        }
    }

    /** The holders pass from one token's note to the other's. The terms have the note of the new token, as it was before. */
    private static Consumer<Transaction> afterHandover(RotationRun run) {
        Rotation rotation = run.now();
        List<Holder> holders = rotation.terms().holders().stream()
                .filter(each -> !each.isOnce())
                .toList();
        List<Holder> places = holders.stream()
                .filter(each -> !(each instanceof RestartHolder))
                .toList();
        if (!rotation.reverse()) {
            return run.tokenNote(TokenSide.OLD, note -> note.changing(List.of(), places))
                    .andThen(run.tokenNote(TokenSide.NEW, note -> note.changing(holders, List.of())));
        }
        return run.tokenNote(TokenSide.OLD, note -> rotation.hasOldToken() ? note.changing(places, List.of()) : note)
                .andThen(run.tokenNote(
                        TokenSide.NEW,
                        note -> rotation.removesOutgoing()
                                ? TokenNote.NONE
                                : note.changing(rotation.terms().oldNote().holders(), holders)));
    }

    private static Consumer<Transaction> afterRotation(RotationRun run) {
        Rotation rotation = run.now();
        RotationOptions terms = rotation.terms();
        return draft -> {
            TokenNote old =
                    TokenNotes.read(draft, rotation.cluster(), rotation.old().accessor());
            run.tokenNote(TokenSide.OLD, note -> TokenNote.NONE)
                    .andThen(run.tokenNote(
                            TokenSide.NEW,
                            note -> note.withHolders(terms.holders())
                                    .withInitialManagement(terms.configurationFollows())
                                    .withOwner(old.owner().isEmpty() ? note.owner() : old.owner())
                                    .withMaxAge(old.maxAge() == null ? note.maxAge() : old.maxAge())))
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
