package dev.keyturn.ui.settings;

import atlantafx.base.theme.Styles;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.cluster.live.ConnectionReport;
import dev.keyturn.cluster.route.Route;
import dev.keyturn.cluster.saved.SavedConsul;
import dev.keyturn.ui.common.BackgroundTask;
import dev.keyturn.ui.common.Notice;
import dev.keyturn.ui.common.Placeholder;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.Session;
import dev.keyturn.ui.session.ViewContext;
import java.util.Comparator;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.control.ListView;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Priority;
import javafx.scene.layout.Region;
import javafx.scene.layout.StackPane;
import javafx.scene.layout.VBox;

/** Shows each node of a Consul cluster, the route to its API, and whether that works. */
final class NodesPage {
    private final Session session;
    private final SavedConsul cluster;
    private final BackgroundTask testing = new BackgroundTask();
    private final ListView<ConnectionReport.AgentState> nodes = new ListView<>();
    private final Placeholder state = new Placeholder();
    private final Label summary = Views.label("", "muted");
    private final Notice problems = new Notice();

    private NodesPage(Session session, SavedConsul cluster) {
        this.session = session;
        this.cluster = cluster;
    }

    static void open(ViewContext desk, SavedConsul cluster) {
        NodesPage page = new NodesPage(desk.session(), cluster);
        desk.dialogs().tell(Texts.get("nodes.title", cluster.name()), page.body(), page.testing::cancel);
        page.test();
    }

    private Region body() {
        nodes.getStyleClass().add("rows");
        nodes.setAccessibleText(Texts.get("nodes"));
        Views.rows(nodes, NodesPage::row);
        Button again = Views.button(Texts.get("nodes.again"), this::test, Styles.SMALL);
        again.disableProperty().bind(testing.running());
        Views.growing(summary);
        HBox header = Views.row(0, summary, again);
        StackPane list = new StackPane(nodes, state);
        VBox.setVgrow(list, Priority.ALWAYS);
        VBox body = new VBox(10, header, problems, list);
        body.setPrefSize(860, 480);
        return body;
    }

    private void test() {
        nodes.setVisible(false);
        problems.clear();
        summary.setText("");
        state.loading(Texts.get("nodes.testing"));
        testing.start(
                () -> session.workspace
                        .clusters()
                        .test(session.workspace.clusters().saved().choose(cluster.name()), true),
                report -> {
                    state.hide();
                    nodes.setVisible(true);
                    nodes.getItems()
                            .setAll(report.agents().stream()
                                    .sorted(Comparator.comparing(agent -> agent.failure() == null))
                                    .toList());
                    summary.setText(Texts.get(
                            "nodes.summary",
                            report.agents().stream()
                                    .filter(agent -> agent.failure() == null)
                                    .count(),
                            PlainText.count(report.agents().size(), "route")));
                    problems.showUnchecked(report.failedAddresses());
                },
                failure -> state.failed(failure, this::test));
    }

    private static Region row(ConnectionReport.AgentState agent) {
        Route route = agent.node().route();
        KeyturnException failure = agent.failure();
        VBox who = new VBox(
                2,
                Views.paragraph(PlainText.line(agent.node().name()), "strong"),
                Views.paragraph(
                        PlainText.line(Texts.get(
                                agent.node().member().server() ? "nodes.server" : "nodes.client",
                                agent.node().id().datacenter())),
                        "muted"));
        who.setMinWidth(170);
        who.setPrefWidth(170);
        VBox way = new VBox(
                2,
                Views.paragraph(PlainText.line(route.describe()), "mono"),
                Views.paragraph(
                        failure == null ? Texts.of("route", route.origin()) : Texts.sentence(failure.messageAndHint()),
                        "muted"));
        HBox.setHgrow(way, Priority.ALWAYS);
        Label badge = failure == null
                ? Tone.SUCCESS.badge(Texts.get("nodes.works"))
                : Tone.DANGER.badge(Texts.get("nodes.fails"));
        HBox row = Views.row(12, who, way, badge);
        row.setAccessibleText(PlainText.line(agent.node().name() + ", " + route.describe() + ": " + badge.getText()));
        return row;
    }
}
