package dev.keyturn.ui.settings;

import atlantafx.base.theme.Styles;
import dev.keyturn.app.clusters.Clusters;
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
import java.util.List;
import java.util.function.Predicate;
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
        HBox header = Views.row(0, Views.growing(summary), again);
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
        Clusters clusters = session.workspace.clusters();
        testing.start(
                () -> clusters.test(clusters.saved().choose(cluster.name()), true),
                this::show,
                failure -> state.failed(failure, this::test));
    }

    private void show(ConnectionReport report) {
        Predicate<ConnectionReport.AgentState> works = agent -> agent.failure() == null;
        List<ConnectionReport.AgentState> agents = report.agents();
        state.hide();
        nodes.setVisible(true);
        nodes.getItems()
                .setAll(agents.stream()
                        .sorted(Comparator.comparing(works::test))
                        .toList());
        long working = agents.stream().filter(works).count();
        summary.setText(Texts.get("nodes.summary", working, PlainText.count(agents.size(), "route")));
        problems.showUnchecked(report.failedAddresses());
    }

    private static Region row(ConnectionReport.AgentState agent) {
        Route route = agent.node().route();
        KeyturnException failure = agent.failure();
        String role = Texts.get(
                agent.node().member().server() ? "nodes.server" : "nodes.client",
                agent.node().id().datacenter());
        VBox who = new VBox(
                2,
                Views.paragraph(PlainText.line(agent.node().name()), "strong"),
                Views.paragraph(PlainText.line(role), "muted"));
        who.setMinWidth(170);
        who.setPrefWidth(170);
        String detail = failure == null ? Texts.of("route", route.origin()) : Texts.sentence(failure.messageAndHint());
        VBox way = new VBox(
                2, Views.paragraph(PlainText.line(route.describe()), "mono"), Views.paragraph(detail, "muted"));
        Label badge = failure == null
                ? Tone.SUCCESS.badge(Texts.get("nodes.works"))
                : Tone.DANGER.badge(Texts.get("nodes.fails"));
        HBox row = Views.row(12, who, Views.growing(way), badge);
        row.setAccessibleText(PlainText.line(agent.node().name() + ", " + route.describe() + ": " + badge.getText()));
        return row;
    }
}
