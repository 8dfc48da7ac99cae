package dev.keyturn.ui.banner;

import atlantafx.base.theme.Styles;
import dev.keyturn.app.Workspace;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.cluster.saved.SavedConsul;
import dev.keyturn.ui.common.BackgroundTask;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.ViewContext;
import dev.keyturn.ui.settings.AdoptDialog;
import java.util.function.Consumer;
import org.kordamp.ikonli.feather.Feather;

/** Offers Keyturn's own tokens once, after connecting, and tells when their weekly rotation has failed. */
public final class OwnTokensBanner extends Banner {
    private final ViewContext desk;

    public OwnTokensBanner(ViewContext desk) {
        this.desk = desk;
    }

    public void offer(String cluster) {
        show(
                Tone.INFO,
                Texts.get("adopt.offer", cluster),
                Texts.get("adopt.more"),
                () -> AdoptDialog.open(desk, cluster));
    }

    /** Does for every cluster what {@code cluster check} does on the way. It contacts nothing unless something is due. */
    public void doUpkeep() {
        Workspace workspace = desk.workspace();
        for (SavedConsul cluster : desk.session().consulClusters()) {
            attempt("adopt.failed", cluster.name(), () -> workspace.ownTokens().rotateIfDue(cluster.name()));
        }
        for (String cluster : desk.session().clusterNames()) {
            attempt("leftovers.failed", cluster, () -> workspace.deleteLeftovers(cluster));
        }
    }

    private void attempt(String failureKey, String cluster, Runnable work) {
        Consumer<KeyturnException> failed = failure -> show(
                Tone.WARNING,
                Texts.get(failureKey, cluster, Texts.sentence(failure.getMessage())),
                Texts.get("retry"),
                this::doUpkeep);
        new BackgroundTask().run(work, desk.session()::poll, failed);
    }

    private void show(Tone tone, String message, String action, Runnable act) {
        Runnable hideAndAct = () -> {
            hide();
            act.run();
        };
        show(
                tone,
                Feather.KEY,
                message,
                Views.button(action, hideAndAct, Styles.SMALL),
                dismissal("adopt.later", this::hide));
    }
}
