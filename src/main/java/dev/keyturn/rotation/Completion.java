package dev.keyturn.rotation;

import static java.util.stream.Collectors.toSet;

import dev.keyturn.preferences.Draft;
import dev.keyturn.tokens.Holder;
import dev.keyturn.tokens.TokenNote;
import dev.keyturn.tokens.TokenNotes;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Ends a rotation, and moves what is remembered about its holders to the token that they now have. */
final class Completion {
    private Completion() {}

    static void finish(Run run) {
        Markers.clear(run);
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

    private static Consumer<Draft> afterRotation(Run run) {
        Rotation rotation = run.now();
        Terms terms = rotation.terms();
        return draft -> {
            Duration maxAge = draft.get(TokenNotes.SECTION)
                    .of(rotation.cluster(), rotation.old().accessor())
                    .maxAge();
            run.tokenNote(Side.OLD, note -> TokenNote.NONE)
                    .andThen(run.tokenNote(
                            Side.NEW,
                            note -> note.withHolders(terms.holders())
                                    .withInitialManagement(terms.configurationFollows())
                                    .withMaxAge(maxAge == null ? note.maxAge() : maxAge)))
                    .accept(draft);
        };
    }

    /** The holders that were named stay remembered, but for a slot that has its own token back. */
    private static Consumer<Draft> afterRollback(Run run) {
        Rotation rotation = run.now();
        Set<Holder> others = rotation.deliveries().stream()
                .filter(each -> each.displaced() != null)
                .map(Delivery::holder)
                .collect(toSet());
        Stream<Holder> named = rotation.terms().holders().stream();
        List<Holder> holders = others.isEmpty()
                ? named.toList()
                : Stream.concat(
                                named.filter(each -> each.kind() != Holder.Kind.AGENT),
                                rotation.deliveries().stream()
                                        .map(Delivery::holder)
                                        .filter(each -> each.kind() == Holder.Kind.AGENT && !others.contains(each)))
                        .toList();
        return run.tokenNote(Side.NEW, note -> TokenNote.NONE)
                .andThen(run.tokenNote(
                        Side.OLD,
                        note -> note.withHolders(
                                rotation.done() != null
                                        ? holders
                                        : Stream.concat(note.holders().stream(), holders.stream())
                                                .distinct()
                                                .toList())));
    }
}
