package dev.keyturn.ui.rotations;

import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.procedure.Blocker;
import dev.keyturn.renewal.CertPlan;
import dev.keyturn.renewal.CertRotation;
import dev.keyturn.ui.common.Notice;
import dev.keyturn.ui.common.Session;
import dev.keyturn.ui.common.Texts;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import javafx.scene.Node;
import org.kordamp.ikonli.Ikon;
import org.kordamp.ikonli.feather.Feather;

/** The plan of a renewal or a rollover. */
record CertProposal(CertPlan plan, Set<Blocker.Code> accepted) implements Proposal {
    private static final List<Ikon> STEP_ICONS =
            List.of(Feather.PLUS_CIRCLE, Feather.SHIELD, Feather.AWARD, Feather.USERS, Feather.MINUS_CIRCLE);

    @Override
    public List<Blocker> blockers() {
        return plan.blockers();
    }

    @Override
    public List<Phase> phases() {
        List<Phase> phases = new ArrayList<>();
        plan.steps().stream()
                .collect(Collectors.groupingBy(
                        CertPlan.Step::label,
                        LinkedHashMap::new,
                        Collectors.mapping(CertPlan.Step::text, Collectors.toList())))
                .forEach((label, changes) -> phases.add(
                        plan.request().kind() == CertRotation.Kind.RENEWAL
                                ? new Phase(PlainText.line(label), Feather.SERVER, changes)
                                : new Phase(
                                        Texts.get("cert.step", phases.size() + 1),
                                        STEP_ICONS.get(phases.size()),
                                        changes)));
        return phases;
    }

    @Override
    public List<String> warnings() {
        return plan.warnings();
    }

    @Override
    public List<Node> details(Runnable replan) {
        Notice unchecked = new Notice();
        unchecked.showUnchecked(plan.unchecked());
        return List.of(unchecked);
    }

    @Override
    public Proposal accepting(Set<Blocker.Code> codes) {
        return new CertProposal(plan, Set.copyOf(codes));
    }

    @Override
    public boolean canStart() {
        return plan.accepting(accepted).openBlockers().isEmpty();
    }

    @Override
    public String asCommand() {
        return plan.accepting(accepted).request().command(plan.cluster());
    }

    @Override
    public void start(Session session, Consumer<String> identified, Consumer<KeyturnException> refused) {
        session.drives.driveCertificates(
                null,
                (listener, cancellation) -> session.workspace
                        .renewals()
                        .start(plan.accepting(accepted), CertActions.WATCH, listener, cancellation),
                identified,
                refused);
    }
}
