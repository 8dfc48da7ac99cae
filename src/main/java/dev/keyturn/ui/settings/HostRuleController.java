package dev.keyturn.ui.settings;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Cancellation;
import dev.keyturn.base.PlainText;
import dev.keyturn.cluster.HostReport;
import dev.keyturn.cluster.HostRule;
import dev.keyturn.ui.common.Desk;
import dev.keyturn.ui.common.Dialogs;
import dev.keyturn.ui.common.Job;
import dev.keyturn.ui.common.Notice;
import dev.keyturn.ui.common.Session;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import dev.keyturn.ui.common.Views;
import java.util.List;
import java.util.Optional;
import javafx.fxml.FXML;
import javafx.scene.control.Button;
import javafx.scene.control.CheckBox;
import javafx.scene.control.ComboBox;
import javafx.scene.control.Label;
import javafx.scene.control.ProgressIndicator;
import javafx.scene.control.TextField;
import javafx.scene.layout.GridPane;
import org.jspecify.annotations.Nullable;

/** Adds or edits the way to some nodes' machines, with a test that names what is wrong. */
final class HostRuleController {
    private final Session session;
    private final String cluster;
    private final @Nullable HostRule editing;
    private final Job job = new Job();
    private final Cancellation cancellation = new Cancellation();
    private Dialogs.Handle dialog = () -> {};

    @FXML
    private Label title;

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
    private TextField certsDir;

    @FXML
    private GridPane consulFolders;

    @FXML
    private GridPane cockroachFolders;

    @FXML
    private Notice result;

    @FXML
    private ProgressIndicator working;

    @FXML
    private Button test;

    @FXML
    private Button save;

    private HostRuleController(Session session, @Nullable HostRule editing) {
        this.session = session;
        this.cluster = session.cluster.get();
        this.editing = editing;
    }

    /** With no rule to edit, a new one is added. */
    static void open(Desk desk, @Nullable HostRule editing) {
        HostRuleController controller = new HostRuleController(desk.session(), editing);
        controller.dialog =
                desk.dialogs().open(Views.load(controller, "host-rule.fxml"), controller.nodes, controller::cancel);
    }

    @FXML
    private void initialize() {
        title.setText(Texts.get("host.title", cluster));
        local.setConverter(Texts.converter(here -> Texts.get(here ? "host.local" : "host.ssh")));
        local.getItems().setAll(false, true);
        local.setValue(editing != null && editing.ssh() == null);
        destination.disableProperty().bind(local.valueProperty().isEqualTo(true));
        Views.show(consulFolders, session.chosenCockroach().isEmpty());
        Views.show(cockroachFolders, session.chosenCockroach().isPresent());
        if (session.chosenCockroach().isPresent()) {
            api.setPromptText(Texts.get("host.api.prompt.cockroach"));
            reload.setPromptText(Texts.get("host.reload.prompt.cockroach"));
        }
        working.visibleProperty().bind(job.running());
        test.disableProperty().bind(job.running());
        save.disableProperty().bind(job.running());
        if (editing != null) {
            nodes.setText(editing.nodesText());
            destination.setText(requireNonNullElse(editing.ssh(), ""));
            sudo.setSelected(editing.sudo());
            api.setText(requireNonNullElse(editing.api(), ""));
            reload.setText(requireNonNullElse(editing.reload(), ""));
            dataDir.setText(requireNonNullElse(editing.dataDir(), ""));
            configDirs.setText(String.join(", ", editing.configDirs()));
            certsDir.setText(requireNonNullElse(editing.certsDir(), ""));
        }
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
                () -> session.reload(dialog::close),
                result::show));
    }

    @FXML
    private void cancel() {
        cancellation.cancel();
        job.cancel();
        dialog.close();
    }

    /** Empty if something is wrong; the dialog then says what. */
    private Optional<HostRule> read() {
        result.clear();
        // A button that is disabled while it works would pass the focus, and the next Enter, to Cancel.
        if (test.isFocused() || save.isFocused()) {
            title.requestFocus();
        }
        try {
            return Optional.of(HostRule.of(
                            nodes.getText(),
                            local.getValue() ? null : destination.getText(),
                            sudo.isSelected(),
                            dataDir.getText(),
                            List.of(configDirs.getText().split(",", -1)),
                            certsDir.getText())
                    .withApi(api.getText())
                    .withReload(reload.getText()));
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
            result.show(
                    Tone.SUCCESS,
                    verdict,
                    "",
                    Views.lines(reports.stream()
                            .map(report -> PlainText.line(Texts.get(
                                    "host.read",
                                    report.node().name(),
                                    requireNonNull(report.user()),
                                    requireNonNull(report.dataDir()))))
                            .toList()));
        } else {
            result.show(working == 0 ? Tone.DANGER : Tone.WARNING, verdict, "", Views.lines(problems));
        }
        save.requestFocus();
    }
}
