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
import dev.keyturn.ui.session.Fields;
import dev.keyturn.ui.session.TestableDialog;
import dev.keyturn.ui.session.ViewContext;
import java.util.List;
import java.util.Optional;
import javafx.scene.Node;
import javafx.scene.control.CheckBox;
import javafx.scene.control.ComboBox;
import javafx.scene.control.TextField;
import org.jspecify.annotations.Nullable;

/** Adds or edits the way to some nodes' machines, with a test that names what is wrong. */
public final class HostRuleController extends TestableDialog {
    private final String cluster;
    private final @Nullable HostRule editing;

    private final Fields access = group();
    private final TextField nodes = Views.withId("nodes", access.text("host.nodes"));
    private final TextField destination = Views.growing(Views.spoken(Texts.get("host.destination"), new TextField()));
    private final ComboBox<Boolean> local =
            Views.withId("local", access.addNarrow("host.way", new ComboBox<>(), destination));
    private final CheckBox sudo = access.tickBox("host.sudo");
    private final TextField api = access.text("host.api");
    private final TextField reload = access.text("host.reload");
    private final Fields consulFolders = group();
    private final TextField dataDir = Views.withId("dataDir", consulFolders.text("host.data"));
    private final TextField configDirs = consulFolders.text("host.config");
    private final TextField search = consulFolders.text("host.search");
    private final Fields cockroachFolders = group();
    private final TextField certsDir = Views.withId("certsDir", cockroachFolders.text("host.certs"));

    private HostRuleController(ViewContext desk, @Nullable HostRule editing) {
        super(desk, "hosts", "host.test");
        this.cluster = desk.cluster();
        this.editing = editing;
        Views.choices(local, List.of(false, true), here -> Texts.get(here ? "host.local" : "host.ssh"));
        local.setMinWidth(190);
        destination.setPromptText(Texts.get("host.destination.prompt"));
        destination.disableProperty().bind(local.valueProperty().isEqualTo(true));
        Views.show(consulFolders, session.chosenConsul().isPresent());
        Views.show(cockroachFolders, session.isCockroachChosen());
        if (cockroachFolders.isVisible()) {
            api.setPromptText(Texts.get("host.api.prompt.cockroach"));
            reload.setPromptText(Texts.get("host.reload.prompt.cockroach"));
        }
    }

    /** With no rule to edit, a new one is added. */
    public static void open(ViewContext desk, @Nullable HostRule editing, @Nullable NodeAddress node) {
        new HostRuleController(desk, editing).layOut(node);
    }

    private void layOut(@Nullable NodeAddress node) {
        if (editing == null) {
            title.setText(Texts.get("host.title", cluster));
            BackgroundTask.once(
                    () -> desk.workspace().hosts().suggest(cluster), rule -> suggest(rule, node), failure -> {});
        } else {
            title.setText(Texts.get("host.title.edit", Texts.heading(editing.nodesText())));
            showWay(editing.nodesText(), editing);
            api.setText(requireNonNullElse(editing.api(), ""));
            reload.setText(requireNonNullElse(editing.reload(), ""));
            dataDir.setText(requireNonNullElse(editing.dataDir(), ""));
            configDirs.setText(String.join(", ", editing.configDirs()));
            search.setText(String.join(", ", editing.search()));
            certsDir.setText(requireNonNullElse(editing.certsDir(), ""));
        }
        Node body =
                body(access, consulFolders, cockroachFolders, Views.paragraph(Texts.get("host.text"), "muted"), result);
        open(desk.dialogs(), editing == null ? nodes : local, cancel, body);
    }

    /** Nothing that has been typed meanwhile is replaced. */
    private void suggest(HostRule rule, @Nullable NodeAddress node) {
        if (nodes.getText().isEmpty() && destination.getText().isEmpty() && !local.getValue()) {
            showWay(node == null || rule.nodesText().equals("*") ? rule.nodesText() : node.name(), rule);
            nodes.selectAll();
            String basis = destination.getText().contains("{node}") ? "host.suggested.name" : "host.suggested.address";
            result.show(Tone.INFO, Texts.get(local.getValue() ? "host.suggested.local" : basis), "");
        }
    }

    private void showWay(String toNodes, HostRule rule) {
        nodes.setText(toNodes);
        local.setValue(rule.ssh() == null);
        destination.setText(requireNonNullElse(rule.ssh(), ""));
        sudo.setSelected(rule.sudo());
    }

    @Override
    protected void test() {
        read().ifPresent(rule ->
                job.start(() -> session.workspace.hosts().test(cluster, rule, cancellation), this::show, result::show));
    }

    @Override
    protected void save() {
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
