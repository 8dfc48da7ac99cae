package dev.keyturn.rotation;

import dev.keyturn.base.Unchecked;
import dev.keyturn.consul.WholeToken;
import dev.keyturn.engine.Pause;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A {@link Rotation} while it is being changed. */
final class RotationEdit {
    private final Rotation base;
    Instant updated;

    @Nullable
    Instant done;

    Terms terms;
    WholeToken old;
    WholeToken successor;
    Rotation.Phase phase;
    boolean reverse;

    @Nullable
    Pause pause;

    boolean issued;
    boolean differenceAccepted;

    @Nullable
    Baseline baseline;

    Rotation.Coverage coverage;

    final Set<Side> removed;
    final List<Delivery> deliveries;
    final Set<String> markers;
    final Set<String> probed;
    final Set<String> notes;
    final Set<String> warnings;
    final Set<Unchecked> unchecked;

    RotationEdit(Rotation base) {
        this.base = base;
        updated = base.updated();
        done = base.done();
        terms = base.terms();
        old = base.old();
        successor = base.successor();
        phase = base.phase();
        reverse = base.reverse();
        pause = base.pause();
        issued = base.issued();
        differenceAccepted = base.differenceAccepted();
        baseline = base.baseline();
        coverage = base.coverage();
        removed = new HashSet<>(base.removed());
        deliveries = new ArrayList<>(base.deliveries());
        markers = new HashSet<>(base.markers());
        probed = new HashSet<>(base.probed());
        notes = new LinkedHashSet<>(base.notes());
        warnings = new LinkedHashSet<>(base.warnings());
        unchecked = new LinkedHashSet<>(base.unchecked());
    }

    void token(Side side, WholeToken token) {
        if (side == Side.OLD) {
            old = token;
        } else {
            successor = token;
        }
    }

    void delivery(Delivery next) {
        deliveries.replaceAll(each -> each.isSamePlace(next) ? next : each);
    }

    void eraseSecrets() {
        old = old.withoutSecret();
        successor = successor.withoutSecret();
        deliveries.replaceAll(each -> each.displacing(null));
    }

    Rotation result() {
        return new Rotation(
                base.id(),
                base.cluster(),
                base.started(),
                updated,
                done,
                terms,
                old,
                successor,
                phase,
                reverse,
                pause,
                issued,
                differenceAccepted,
                Set.copyOf(removed),
                List.copyOf(deliveries),
                Set.copyOf(markers),
                Set.copyOf(probed),
                baseline,
                coverage,
                List.copyOf(notes),
                List.copyOf(warnings),
                List.copyOf(unchecked));
    }
}
