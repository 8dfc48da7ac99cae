package dev.keyturn.ghost;

import dev.keyturn.consul.service.Registration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Holds a registration that a scan has reported, as the repairs since then have left it.
 *
 * @param ghost null for a registration that is only quarantined, or whose agent is down
 * @param mended the repair that has removed or registered it again since the scan, if any
 * @param outcome what the catalog showed after its last repair, or empty
 */
public record Finding(
        String node,
        Registration registration,
        @Nullable Ghost ghost,
        boolean agentDown,
        boolean quarantined,
        Repair.@Nullable Action mended,
        String outcome) {
    static Finding of(Ghost ghost) {
        return new Finding(ghost.node(), ghost.registration(), ghost, false, ghost.isQuarantined(), null, "");
    }

    /** Describes a registration that is no ghost. */
    static Finding aside(String node, Registration listed, boolean agentDown) {
        return new Finding(node, listed, null, agentDown, QuarantineRepair.holds(listed), null, "");
    }

    /** Returns it as a verified repair has left it. */
    public Finding after(Repair repair, String result) {
        Repair.Action action = repair.request().action();
        if (!node.equals(repair.request().node()) || !repair.covers().contains(registration.id())) {
            return this;
        }
        boolean held = action == Repair.Action.QUARANTINE || (quarantined && action == Repair.Action.REREGISTER);
        return new Finding(node, registration, ghost, agentDown, held, action.mends() ? action : mended, result);
    }

    public boolean isOpenGhost() {
        return ghost != null && mended == null;
    }

    /** Tells whether the repair suits it. The preview has the last word, since it looks again. */
    public boolean offers(Repair.Action action) {
        boolean listed = registration.service() != null && (ghost == null || ghost.kind() != Ghost.Kind.HIDDEN);
        return switch (action) {
            case QUARANTINE -> mended == null && listed && !quarantined && !agentDown;
            case RELEASE -> quarantined && !agentDown;
            case REMOVE -> mended == null;
            case REREGISTER -> mended == null && isUsualRemedy(action);
        };
    }

    public boolean isUsualRemedy(Repair.Action action) {
        return ghost != null && ghost.remedy().equals(Optional.of(action));
    }
}
