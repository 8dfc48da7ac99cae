package dev.keyturn.ui.procedure;

import dev.keyturn.procedure.Remedy;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.Navigation;
import dev.keyturn.ui.session.Page;
import dev.keyturn.ui.session.ViewContext;
import java.util.Locale;
import java.util.Optional;
import javafx.scene.control.Button;

/** Makes buttons of the remedies that lie outside a procedure. Each opens a dialog over the present page, or a view from which a strip leads back. */
final class RemedyButtons {
    private RemedyButtons() {}

    /** Returns nothing for a remedy that only the plan's own page can carry out. */
    static Optional<Button> of(ViewContext desk, Remedy remedy) {
        Navigation go = desk.navigation();
        Runnable action = switch (remedy) {
            case ADD_HOLDERS, CHANGE_REQUEST -> null;
            case ADD_HOST_ACCESS -> go::addHostAccess;
            case HOST_ACCESS -> () -> go.editHostAccess(null);
            case CONNECTION -> go::editCluster;
            case NODES -> () -> go.show(desk.cluster(), Page.NODES, "");
            case STORES -> () -> go.show(Page.SETTINGS);
            case APPROVE_COMMANDS -> go::approveCommands;
            case OWN_TOKENS -> go::createOwnTokens;
            case IMPORT_CA -> go::importAuthority;
            case ROTATIONS -> () -> go.show(Page.ROTATIONS);
        };
        return Optional.ofNullable(action).map(run -> button(remedy, Texts.of("remedy", remedy), run));
    }

    static Button button(Remedy remedy, String text, Runnable action) {
        String style = "remedy-" + remedy.name().toLowerCase(Locale.ROOT).replace('_', '-');
        return Views.button(text, action, "row-action", "remedy", style);
    }
}
