package dev.keyturn.ui.rotations;

import dev.keyturn.base.PlainText;
import dev.keyturn.consul.kv.ClaimApi;
import dev.keyturn.ui.common.BackgroundTask;
import dev.keyturn.ui.common.Notice;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.Session;
import dev.keyturn.ui.session.ViewContext;
import java.util.List;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.layout.VBox;

/** What other workstations are rotating on the chosen cluster. It asks only while it is on screen. */
final class ColleaguesPane extends VBox {
    /** More would push this workstation's own out of the window. */
    private static final int MOST_SHOWN = 2;

    private final ViewContext desk;
    private final Session session;
    private final BackgroundTask asking = new BackgroundTask();

    ColleaguesPane(ViewContext desk) {
        super(8);
        this.desk = desk;
        this.session = desk.session();
        Views.show(this, false);
        session.cluster.subscribe((before, now) -> fill(List.of()));
        Views.onChange(this::load, sceneProperty(), session.cluster, session.minute);
    }

    void load() {
        String cluster = session.cluster.get();
        asking.cancel();
        if (getScene() != null && session.chosenConsul().isPresent()) {
            asking.start(
                    () -> session.workspace.rotations().ofColleagues(cluster),
                    claims -> fill(
                            claims.stream().map(claim -> notice(cluster, claim)).toList()),
                    failure -> fill(List.of(Views.paragraph(
                            Texts.get("colleagues.unknown", Texts.sentence(failure.getMessage())), "muted"))));
        }
    }

    private void fill(List<Node> notices) {
        getChildren().setAll(notices.stream().limit(MOST_SHOWN).toList());
        if (notices.size() > MOST_SHOWN) {
            getChildren().add(Views.label(Texts.get("batch.more", notices.size() - MOST_SHOWN), "muted"));
        }
        Views.show(this, !notices.isEmpty());
    }

    private Node notice(String cluster, ClaimApi.Claim claim) {
        String who = Texts.heading(claim.who());
        Notice notice = Notice.of(
                Tone.INFO,
                Texts.get("colleagues.busy", who, PlainText.count(claim.tokens().size() / 2, "token")),
                PlainText.line(
                        Texts.get("colleagues.state", claim.id(), claim.phase(), session.when(claim.updated()))));
        Button clear = Views.button(Texts.get("colleagues.clear"), () -> clear(cluster, claim), "row-action");
        return Views.append(notice, clear);
    }

    private void clear(String cluster, ClaimApi.Claim claim) {
        Runnable clear = () -> desk.change(() -> session.workspace.rotations().clear(cluster, claim), this::load);
        String title = Texts.get("colleagues.clear.title", Texts.heading(claim.who()));
        desk.dialogs().confirm(title, Texts.get("colleagues.clear.text"), Texts.get("colleagues.clear.action"), clear);
    }
}
