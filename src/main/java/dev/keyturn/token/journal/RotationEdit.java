package dev.keyturn.token.journal;

import dev.keyturn.base.NotChecked;
import dev.keyturn.consul.acl.TokenWithSecret;
import dev.keyturn.procedure.model.Pause;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A {@link Rotation} while it is being changed. */
public final class RotationEdit {
    private final Rotation base;
    Instant updated;

    public @Nullable Instant done;

    public RotationOptions terms;
    TokenWithSecret old;
    public TokenWithSecret successor;
    public Rotation.Phase phase;
    boolean reverse;

    public @Nullable Pause pause;

    public boolean issued;
    public boolean differenceAccepted;

    public @Nullable Baseline baseline;

    public Rotation.Coverage coverage;

    public final Set<TokenSide> removed;
    public final List<Delivery> deliveries;
    public final Set<String> markers;
    public final Set<String> probed;
    public final Set<String> notes;
    public final Set<String> warnings;
    public final Set<NotChecked> unchecked;
    public final Set<NotChecked> waived;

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
        waived = new LinkedHashSet<>(base.waived());
    }

    public void token(TokenSide side, TokenWithSecret token) {
        if (side == TokenSide.OLD) {
            old = token;
        } else {
            successor = token;
        }
    }

    public void delivery(Delivery next) {
        deliveries.replaceAll(each -> each.isSamePlace(next) ? next : each);
    }

    public void eraseSecrets() {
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
                List.copyOf(unchecked),
                List.copyOf(waived));
    }
}
