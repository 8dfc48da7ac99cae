package dev.keyturn.ui.settings;

import atlantafx.base.theme.Styles;
import dev.keyturn.base.Durations;
import dev.keyturn.base.PlainText;
import dev.keyturn.cluster.saved.Cluster;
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
import javafx.scene.control.CheckBox;
import javafx.scene.layout.VBox;

/** Shows the chosen cluster's rows in the settings: its address, Keyturn's own tokens, the maximum age, and sharing. */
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
        String addresses = session.chosenCluster().map(Cluster::addressesText).orElse("");
        Button edit = Views.withId("edit-cluster", button("settings.edit", desk.navigation()::editCluster));
        Button remove = Views.withId("remove-cluster", SettingRow.removal(() -> remove(name)));
        getChildren().setAll(new SettingRow(name, Views.paragraph(addresses, "muted", "mono"), edit, remove));
        int waiting = session.unreviewed.get().getOrDefault(name, List.of()).size();
        if (waiting > 0) {
            Button approve = Views.styled(button("approve.more", desk.navigation()::approveCommands), Styles.ACCENT);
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

    private void remove(String name) {
        CheckBox deleteTokens = Views.withId("delete-tokens", new CheckBox(Texts.get("remove.tokens")));
        deleteTokens.setWrapText(true);
        Views.show(deleteTokens, session.adoptions.get().hasTokens(name));
        Runnable withTokens = () -> session.workspace.ownTokens().deleteAndRemove(name);
        Runnable alone = () -> session.workspace.clusters().remove(name);
        Runnable removal = () -> desk.change(deleteTokens.isSelected() ? withTokens : alone, () -> {});
        VBox body = new VBox(12, Views.paragraph(Texts.get("remove.text")), deleteTokens);
        desk.dialogs().confirm(Texts.get("remove.title", name), body, Texts.get("remove.action"), removal);
    }

    private void add(String key, String text, Button... buttons) {
        getChildren().add(new SettingRow(Texts.get(key), Views.paragraph(text, "muted"), buttons));
    }

    private static Button button(String key, Runnable action) {
        return Views.button(Texts.get(key), action);
    }
}
