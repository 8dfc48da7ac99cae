package dev.keyturn.ui.settings;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.PlainText;
import dev.keyturn.cluster.disk.HostReport;
import dev.keyturn.cluster.route.HostRule;
import dev.keyturn.cluster.route.NodeAddress;
import dev.keyturn.ui.common.BackgroundTask;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.TestableDialog;
import dev.keyturn.ui.session.ViewContext;
import java.util.List;
import java.util.Optional;
import javafx.fxml.FXML;
import javafx.scene.Node;
import javafx.scene.control.CheckBox;
import javafx.scene.control.ComboBox;
import javafx.scene.control.TextField;
import javafx.scene.layout.GridPane;
import org.jspecify.annotations.Nullable;

/** Adds or edits the way to some nodes' machines, with a test that names what is wrong. */
public final class HostRuleController extends TestableDialog {
    private final String cluster;
    private final @Nullable HostRule editing;

    @FXML
    private TextField nodes;

    @FXML
    private ComboBox<Boolean> local;

    @FXML
    private TextField destination;

    @FXML
    private CheckBox sudo;

    @FXML
    private TextField api;

    @FXML
    private TextField reload;

    @FXML
    private TextField dataDir;

    @FXML
    private TextField configDirs;

    @FXML
    private TextField search;

    @FXML
    private TextField certsDir;

    @FXML
    private GridPane consulFolders;

    @FXML
    private GridPane cockroachFolders;

    private HostRuleController(ViewContext desk, @Nullable HostRule editing) {
        super(desk);
        this.cluster = session.cluster.get();
        this.editing = editing;
    }

    /** With no rule to edit, a new one is added. */
    public static void open(ViewContext desk, @Nullable HostRule editing, @Nullable NodeAddress node) {
        HostRuleController dialog = new HostRuleController(desk, editing);
        dialog.open("host-rule.fxml");
        if (editing == null) {
            dialog.suggest(node);
        }
    }

    /** Nothing that has been typed meanwhile is replaced.  */
    private void suggest(@Nullable NodeAddress node) {

        new BackgroundTask()
                .start(
                        () -> session.workspace.hosts().suggest(cluster),
                        rule -> {
                            if (nodes.getText().isEmpty()
                                    && destination.getText().isEmpty()
                                    && !local.getValue()) {
                                nodes.setText(
                                        node == null || rule.nodesText().equals("*") ? rule.nodesText() : node.name());
                                local.setValue(rule.ssh() == null);
                                destination.setText(requireNonNullElse(rule.ssh(), ""));
                                sudo.setSelected(rule.sudo());
                                nodes.selectAll();
                                result.show(
                                        Tone.INFO,
                                        Texts.get(
                                                rule.ssh() == null
                                                        ? "host.suggested.local"
                                                        : rule.ssh().contains("{node}")
                                                                ? "host.suggested.name"
                                                                : "host.suggested.address"),
                                        "");
                            }
                        },
                        failure -> {});
    }

    @Override
    protected Node prepare() {
        title.setText(
                editing == null
                        ? Texts.get("host.title", cluster)
                        : Texts.get("host.title.edit", Texts.heading(editing.nodesText())));
        local.setConverter(Texts.converter(here -> Texts.get(here ? "host.local" : "host.ssh")));
        local.getItems().setAll(false, true);
        local.setValue(editing != null && editing.ssh() == null);
        destination.disableProperty().bind(local.valueProperty().isEqualTo(true));
        Views.show(consulFolders, session.chosenConsul().isPresent());
        Views.show(cockroachFolders, session.isCockroachChosen());
        if (cockroachFolders.isVisible()) {
            api.setPromptText(Texts.get("host.api.prompt.cockroach"));
            reload.setPromptText(Texts.get("host.reload.prompt.cockroach"));
        }
        if (editing != null) {
            nodes.setText(editing.nodesText());
            destination.setText(requireNonNullElse(editing.ssh(), ""));
            sudo.setSelected(editing.sudo());
            api.setText(requireNonNullElse(editing.api(), ""));
            reload.setText(requireNonNullElse(editing.reload(), ""));
            dataDir.setText(requireNonNullElse(editing.dataDir(), ""));
            configDirs.setText(String.join(", ", editing.configDirs()));
            search.setText(String.join(", ", editing.search()));
            certsDir.setText(requireNonNullElse(editing.certsDir(), ""));
        }
        return editing == null ? nodes : local;
    }

    @FXML
    private void test() {
        read().ifPresent(rule ->
                job.start(() -> session.workspace.hosts().test(cluster, rule, cancellation), this::show, result::show));
    }

    @FXML
    private void save() {
        read().ifPresent(rule -> job.run(
                () -> session.workspace.hosts().save(cluster, rule, editing),
                () -> session.reload(this::close),
                result::show));
    }

    /** Returns nothing if a field is wrong, and the dialog then says which. */
    private Optional<HostRule> read() {
        beginWork();
        try {
            return Optional.of(HostRule.of(
                            nodes.getText(),
                            local.getValue() ? null : destination.getText(),
                            sudo.isSelected(),
                            dataDir.getText(),
                            List.of(configDirs.getText().split(",", -1)),
                            certsDir.getText())
                    .withApi(api.getText())
                    .withReload(reload.getText())
                    .withSearch(List.of(search.getText().split(",", -1))));
        } catch (BadInputException e) {
            result.show(e);
            return Optional.empty();
        }
    }

    private void show(List<HostReport> reports) {
        List<String> problems = reports.stream()
                .flatMap(report -> report.problems().stream()
                        .map(problem ->
                                PlainText.line(report.node().name()) + ": " + Texts.sentence(problem.messageAndHint())))
                .toList();
        long working =
                reports.stream().filter(report -> report.problems().isEmpty()).count();
        String verdict = Texts.get("host.works", working, PlainText.count(reports.size(), "node"));
        if (reports.isEmpty()) {
            result.show(Tone.WARNING, Texts.get("host.nomatch"), "");
        } else if (problems.isEmpty()) {
            List<String> found = reports.stream().map(HostRuleController::found).toList();
            result.show(Tone.SUCCESS, verdict, "", Views.lines(found));
        } else {
            result.show(working == 0 ? Tone.DANGER : Tone.WARNING, verdict, "", Views.lines(problems));
        }
        save.requestFocus();
    }

    private static String found(HostReport report) {
        return PlainText.line(Texts.get(
                "host.read", report.node().name(), requireNonNull(report.user()), requireNonNull(report.dataDir())));
    }
}
