package dev.keyturn.ui.services;

import dev.keyturn.base.PlainText;
import dev.keyturn.consul.service.Registration;
import dev.keyturn.ghost.Ghost;
import dev.keyturn.ghost.GhostReport;
import dev.keyturn.ghost.Repair;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import javafx.scene.control.Label;
import org.jspecify.annotations.Nullable;
import org.kordamp.ikonli.feather.Feather;

/**
 * Holds a line of the Services view.
 *
 * @param ghost null for a registration that is only quarantined, or whose agent is down
 * @param mended the repair that has removed or registered it again since the scan, if any
 * @param outcome what the catalog showed after its last repair, or empty
 */
record ServiceRow(
        String node,
        Registration registration,
        @Nullable Ghost ghost,
        boolean agentDown,
        boolean quarantined,
        Repair.@Nullable Action mended,
        String outcome) {
    static List<ServiceRow> of(GhostReport report) {
        return Stream.concat(
                        report.ghosts().stream()
                                .map(each -> new ServiceRow(
                                        each.node(), each.registration(), each, false, each.isQuarantined(), null, "")),
                        report.aside().stream()
                                .map(each -> new ServiceRow(
                                        each.node(),
                                        each.registration(),
                                        null,
                                        each.agentDown(),
                                        each.quarantined(),
                                        null,
                                        "")))
                .toList();
    }

    /** Returns the row as a verified repair has left it. */
    ServiceRow after(Repair repair, String result) {
        Repair.Action action = repair.request().action();
        if (!node.equals(repair.request().node()) || !repair.covers().contains(registration.id())) {
            return this;
        }
        boolean mends = action == Repair.Action.REMOVE || action == Repair.Action.REREGISTER;
        return new ServiceRow(
                node,
                registration,
                ghost,
                agentDown,
                action == Repair.Action.QUARANTINE || (quarantined && action == Repair.Action.REREGISTER),
                mends ? action : mended,
                result);
    }

    String name() {
        return PlainText.line(registration.id());
    }

    boolean isOpenGhost() {
        return ghost != null && mended == null;
    }

    boolean offers(Repair.Action action) {
        boolean listed = registration.service() != null && (ghost == null || ghost.kind() != Ghost.Kind.HIDDEN);
        return switch (action) {
            case QUARANTINE -> mended == null && listed && !quarantined && !agentDown;
            case RELEASE -> quarantined && !agentDown;
            case REMOVE -> mended == null;
            case REREGISTER -> mended == null && ghost != null && ghost.remedy().equals(Optional.of(action));
        };
    }

    Label badge() {
        if (mended != null) {
            return Tone.SUCCESS.badge(Texts.of("services.mended", mended));
        }
        if (ghost == null) {
            return agentDown
                    ? Tone.NEUTRAL.badge(Texts.get("services.down"), Feather.POWER)
                    : Tone.NEUTRAL.badge(Texts.get("services.sound"), Feather.CHECK);
        }
        String word = Texts.of("ghost", ghost.kind());
        return switch (ghost.kind()) {
            case FROZEN -> Tone.DANGER.badge(word, Feather.PAUSE_CIRCLE);
            case ORPHAN -> Tone.DANGER.badge(word, Feather.USER_X);
            case HIDDEN -> Tone.WARNING.badge(word, Feather.EYE_OFF);
            case LATENT -> Tone.WARNING.badge(word, Feather.CLOCK);
        };
    }

    /** Says what the registration does to the cluster now. */
    String effect() {
        if (quarantined) {
            return Texts.get("effect.quarantined");
        }
        if (ghost == null || mended != null) {
            return "\u2013";
        }
        if (!ghost.uncheckedNodes().isEmpty()) {
            return Texts.get(
                    "effect.esm", PlainText.count(ghost.uncheckedNodes().size(), "external node"));
        }
        boolean open = ghost.getsTraffic() || (!outcome.isEmpty() && ghost.kind() != Ghost.Kind.HIDDEN);
        return Texts.get(registration.service() == null ? "effect.node" : open ? "effect.traffic" : "effect.none");
    }

    List<String> evidence() {
        return ghost != null
                ? ghost.evidence()
                : List.of(Texts.get(agentDown ? "services.down.text" : "services.sound.text"));
    }
}
