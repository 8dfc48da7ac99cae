package dev.keyturn.ui.settings;

import atlantafx.base.theme.Styles;
import dev.keyturn.base.Durations;
import dev.keyturn.base.PlainText;
import dev.keyturn.token.inventory.TokenNotes;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.MaxAgeDialog;
import dev.keyturn.ui.session.Session;
import dev.keyturn.ui.session.ViewContext;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import javafx.beans.value.ObservableValue;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;

/** Shows the rows below the chosen cluster's address: its nodes, Keyturn's own tokens, the maximum age, and sharing. */
final class ClusterRows extends VBox {
    private final ViewContext desk;
    private final Session session;

    ClusterRows(ViewContext desk) {
        this.desk = desk;
        this.session = desk.session();
        Stream.<ObservableValue<?>>of(
                        session.cluster, session.clusters, session.adoptions, session.notes, session.unreviewed)
                .forEach(source -> source.subscribe((before, now) -> refill()));
        refill();
    }

    private void refill() {
        String name = session.cluster.get();
        List<Node> rows = new ArrayList<>();
        List<String> waiting = session.unreviewed.get().getOrDefault(name, List.of());
        if (!waiting.isEmpty()) {
            rows.add(row(
                    "approve",
                    Texts.get("approve.waiting", PlainText.count(waiting.size(), "command")),
                    Views.button(
                            Texts.get("approve.more"),
                            () -> SharingDialogs.approve(desk, name, () -> {}),
                            Styles.ACCENT)));
        }
        session.chosenConsul().ifPresent(cluster -> {
            Optional<Instant> adopted = session.adoptions.get().since(name);
            rows.add(row(
                    "nodes",
                    Texts.get("nodes.text"),
                    Views.button(Texts.get("nodes.more"), () -> NodesPage.open(desk, cluster))));
            rows.add(row(
                    "adopt",
                    adopted.map(since -> Texts.get("adopt.since", Texts.time(since)))
                            .orElse(Texts.get(cluster.tokenCommand() == null ? "adopt.none" : "adopt.command")),
                    Views.button(
                            Texts.get(adopted.isPresent() ? "adopt.again.more" : "adopt.more"),
                            () -> AdoptDialog.open(desk, name))));
            rows.add(row(
                    "maxage",
                    Optional.ofNullable(
                                    session.notes.get().of(name, TokenNotes.ALL).maxAge())
                            .map(limit -> Texts.get("maxage.set", Durations.roughly(limit)))
                            .orElse(Texts.get("maxage.none")),
                    Views.button(Texts.get("maxage.more"), () -> MaxAgeDialog.open(desk, TokenNotes.ALL))));
        });
        rows.add(row(
                "sharing",
                Texts.get("sharing.text"),
                Views.button(Texts.get("sharing.export.more"), () -> SharingDialogs.export(desk)),
                Views.button(Texts.get("sharing.import.more"), () -> SharingDialogs.take(desk))));
        getChildren().setAll(rows);
    }

    private static Region row(String key, String text, Button... buttons) {
        return SettingRows.row(Texts.get(key), Views.paragraph(text, "muted"), buttons);
    }
}
