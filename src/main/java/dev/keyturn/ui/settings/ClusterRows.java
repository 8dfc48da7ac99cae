package dev.keyturn.ui.settings;

import atlantafx.base.theme.Styles;
import dev.keyturn.base.Durations;
import dev.keyturn.base.PlainText;
import dev.keyturn.cluster.saved.SavedConsul;
import dev.keyturn.token.inventory.TokenNotes;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.MaxAgeDialog;
import dev.keyturn.ui.session.Session;
import dev.keyturn.ui.session.ViewContext;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import javafx.scene.control.Button;
import javafx.scene.layout.VBox;

/** Shows the rows below the chosen cluster's address: Keyturn's own tokens, the maximum age, and sharing. */
final class ClusterRows extends VBox {
    private final ViewContext desk;
    private final Session session;

    ClusterRows(ViewContext desk) {
        this.desk = desk;
        this.session = desk.session();
        Views.onChange(
                this::refill, session.cluster, session.clusters, session.adoptions, session.notes, session.unreviewed);
        refill();
    }

    private void refill() {
        String name = session.cluster.get();
        getChildren().clear();
        int waiting = session.unreviewed.get().getOrDefault(name, List.of()).size();
        if (waiting > 0) {
            Button approve = button("approve.more", () -> SharingDialogs.approve(desk, name, () -> {}));
            approve.getStyleClass().add(Styles.ACCENT);
            add("approve", Texts.get("approve.waiting", PlainText.count(waiting, "command")), approve);
        }
        session.chosenConsul().ifPresent(this::addConsulRows);
        add(
                "sharing",
                Texts.get("sharing.text"),
                button("sharing.export.more", () -> SharingDialogs.export(desk)),
                button("sharing.import.more", () -> SharingDialogs.take(desk)));
    }

    private void addConsulRows(SavedConsul cluster) {
        String name = cluster.name();

        Optional<Instant> adopted = session.adoptions.get().since(name);
        add(
                "adopt",
                adopted.map(since -> Texts.get("adopt.since", session.when(since)))
                        .orElse(Texts.get(cluster.tokenCommand() == null ? "adopt.none" : "adopt.command")),
                button(adopted.isPresent() ? "adopt.again.more" : "adopt.more", () -> AdoptDialog.open(desk, name)));

        Duration limit = session.notes.get().of(name, TokenNotes.ALL).maxAge();
        String age = limit == null ? Texts.get("maxage.none") : Texts.get("maxage.set", Durations.roughly(limit));
        add("maxage", age, button("maxage.more", () -> MaxAgeDialog.open(desk, TokenNotes.ALL)));
    }

    private void add(String key, String text, Button... buttons) {
        getChildren().add(new SettingRow(Texts.get(key), Views.paragraph(text, "muted"), buttons));
    }

    private static Button button(String key, Runnable action) {
        return Views.button(Texts.get(key), action);
    }
}
