package dev.keyturn.ui.settings;

import atlantafx.base.theme.Styles;
import dev.keyturn.base.PlainText;
import dev.keyturn.cluster.route.HostRule;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.Session;
import dev.keyturn.ui.session.ViewContext;
import java.util.List;
import javafx.fxml.FXML;
import javafx.scene.control.Button;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;

/** Fills the settings' card of the chosen cluster's host access. */
final class HostsController {
    private final ViewContext desk;
    private final Session session;
    private final Region root;

    @FXML
    private VBox rules;

    HostsController(ViewContext desk) {
        this.desk = desk;
        this.session = desk.session();
        this.root = Views.load(this, "hosts.fxml");
    }

    @FXML
    private void initialize() {
        session.hosts.subscribe(all -> refill());
        session.cluster.subscribe((before, now) -> refill());
    }

    Region root() {
        return root;
    }

    @FXML
    private void add() {
        HostRuleController.open(desk, null);
    }

    private void refill() {
        List<HostRule> own = session.hosts.get().of(session.cluster.get());
        String none = desk.session()
                .chosenCluster()
                .map(cluster -> cluster.match(consul -> "hosts.none", cockroach -> "hosts.none.cockroach"))
                .orElse("hosts.none");
        rules.getChildren().setAll(SettingRows.rows(own, this::row, none));
    }

    private Region row(HostRule rule) {
        String nodes = PlainText.line(rule.nodesText());

        Button edit = Views.button(Texts.get("settings.edit"), () -> HostRuleController.open(desk, rule), "edit-host");
        Button remove = Views.button(
                Texts.get("settings.remove"), () -> remove(rule), Styles.DANGER, Styles.BUTTON_OUTLINED, "remove-host");
        return SettingRows.row(nodes, Views.paragraph(PlainText.line(rule.access()), "muted", "mono"), edit, remove);
    }

    private void remove(HostRule rule) {
        String cluster = session.cluster.get();
        desk.confirmRemoval(
                Texts.get("hosts.remove.title", Texts.heading(rule.nodesText())),
                Views.paragraph(Texts.get("hosts.remove.text")),
                () -> () -> session.workspace.hosts().remove(cluster, rule.nodesText()));
    }
}
