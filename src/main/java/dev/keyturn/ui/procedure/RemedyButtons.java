package dev.keyturn.ui.procedure;

import dev.keyturn.cert.journal.CertRotation;
import dev.keyturn.procedure.model.Remedy;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.ClusterCa;
import dev.keyturn.ui.session.Navigation;
import dev.keyturn.ui.session.Page;
import dev.keyturn.ui.session.ViewContext;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import javafx.scene.control.Button;

/** Makes buttons of the remedies that lie outside a procedure. Each opens a dialog over the present page, or a view from which a strip leads back. */
final class RemedyButtons {
    private RemedyButtons() {}

    /** Returns nothing for a remedy that only the plan's own page can carry out. The nodes are those at fault, where known. */
    static Optional<Button> of(ViewContext desk, Remedy remedy, List<String> nodes) {
        Navigation go = desk.navigation();
        Runnable action = switch (remedy) {
            case ADD_HOLDERS, CHANGE_REQUEST -> null;
            case ADD_HOST_ACCESS -> go::addHostAccess;
            case HOST_ACCESS -> () -> go.fixHostAccess(nodes);
            case CONNECTION -> go::editCluster;
            case NODES -> () -> go.show(desk.cluster(), Page.NODES, "");
            case STORES -> () -> go.show(Page.SETTINGS);
            case APPROVE_COMMANDS -> go::approveCommands;
            case OWN_TOKENS -> go::createOwnTokens;
            case IMPORT_CA -> go::importAuthority;
            case RENEW_CA -> () -> go.renewCa(desk.cluster());
            case GOSSIP_KEY -> go::rotateGossipKey;
            case CONNECT_ROOT -> () -> go.rollOver(new ClusterCa(desk.cluster(), CertRotation.Kind.CONNECT));
            case TOKENS -> () -> go.show(Page.TOKENS);
            case ROTATIONS -> () -> go.show(Page.ROTATIONS);
        };
        return Optional.ofNullable(action).map(run -> button(remedy, Texts.of("remedy", remedy), run));
    }

    static Button button(Remedy remedy, String text, Runnable action) {
        String style = "remedy-" + remedy.name().toLowerCase(Locale.ROOT).replace('_', '-');
        return Views.button(text, action, "row-action", "remedy", style);
    }
}
