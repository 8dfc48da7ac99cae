package dev.keyturn.ui.banner;

import atlantafx.base.theme.Styles;
import dev.keyturn.app.Workspace;
import dev.keyturn.base.NotChecked;
import dev.keyturn.cluster.saved.SavedConsul;
import dev.keyturn.ui.common.BackgroundTask;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.Session;
import dev.keyturn.ui.session.ViewContext;
import dev.keyturn.ui.settings.AdoptDialog;
import java.util.List;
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

    public void rotateIfDue() {
        Session session = desk.session();
        session.consulClusters().stream()
                .map(SavedConsul::name)
                .filter(name -> session.adoptions.get().of(name).isPresent())
                .forEach(name -> new BackgroundTask()
                        .run(
                                () -> session.workspace.ownTokens().rotateIfDue(name),
                                session::poll,
                                failure -> show(
                                        Tone.WARNING,
                                        Texts.get("adopt.failed", name, Texts.sentence(failure.getMessage())),
                                        Texts.get("retry"),
                                        this::rotateIfDue)));
        session.clusterNames().forEach(this::deleteLeftovers);
    }

    /** Deletes old keys on the nodes, and tokens that Keyturn no longer uses. It contacts nothing unless there are some. */
    private void deleteLeftovers(String cluster) {
        Workspace workspace = desk.session().workspace;
        Consumer<String> failed = why -> show(
                Tone.WARNING,
                Texts.get("leftovers.failed", cluster, Texts.sentence(why)),
                Texts.get("retry"),
                () -> deleteLeftovers(cluster));
        new BackgroundTask()
                .start(
                        () -> {
                            List<NotChecked> left = workspace.renewals().deleteOldKeys(cluster);
                            workspace.ownTokens().deleteLeftovers(cluster);
                            return left;
                        },
                        left -> left.stream()
                                .findFirst()
                                .ifPresent(first -> failed.accept(first.source() + ": " + first.message())),
                        failure -> failed.accept(failure.getMessage()));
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
