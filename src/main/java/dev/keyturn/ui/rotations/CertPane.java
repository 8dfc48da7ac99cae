package dev.keyturn.ui.rotations;

import atlantafx.base.theme.Styles;
import dev.keyturn.base.PlainText;
import dev.keyturn.procedure.Blocker;
import dev.keyturn.renewal.CertRotation;
import dev.keyturn.renewal.Halt;
import dev.keyturn.renewal.Standing;
import dev.keyturn.ui.common.CertStatus;
import dev.keyturn.ui.common.Desk;
import dev.keyturn.ui.common.Notice;
import dev.keyturn.ui.common.RotationStatus;
import dev.keyturn.ui.common.Stepper;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import dev.keyturn.ui.common.Views;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import javafx.fxml.FXML;
import javafx.geometry.Pos;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.control.ListView;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Priority;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;

/** One renewal or rollover as it stands, node by node. The wizard and the Rotations view both show it. */
final class CertPane extends UndertakingPane<CertStatus> {
    private final CertActions actions;
    private final Region root;

    @FXML
    private Stepper steps;

    @FXML
    private Label facts;

    @FXML
    private Notice warnings;

    @FXML
    private Notice outcome;

    @FXML
    private ListView<Standing> nodeList;

    @FXML
    private Button clientFiles;

    @FXML
    private Button consent;

    @FXML
    private Button amend;

    @FXML
    private Button overrule;

    CertPane(Desk desk) {
        super(desk.session(), desk.session().certificates);
        this.actions = new CertActions(desk);
        this.root = Views.load(this, "certificates.fxml");
    }

    @FXML
    private void initialize() {
        Views.rows(nodeList, this::row);
        on(resume, rotation -> actions.resume(rotation));
        on(clientFiles, rotation -> actions.writeForClients(rotation, outcome));
        on(consent, rotation -> actions.consent(rotation));
        on(amend, rotation -> actions.amend(rotation));
        on(overrule, rotation -> actions.accept(rotation, acceptable(rotation).orElseThrow()));
        on(rollBack, rotation -> actions.rollBack(rotation));
        on(forget, rotation -> actions.forget(rotation));
    }

    @Override
    public Region root() {
        return root;
    }

    @Override
    Optional<CertStatus> find(String id) {
        return session.certificates.get().stream()
                .filter(each -> each.id().equals(id))
                .findFirst();
    }

    @Override
    ListView<?> rows() {
        return nodeList;
    }

    @Override
    void draw(CertStatus status, boolean afresh) {
        CertRotation rotation = status.rotation();
        boolean idle = status.driver() == RotationStatus.Driver.NOBODY;
        boolean renewal = rotation.kind() == CertRotation.Kind.RENEWAL;
        Views.show(steps, !renewal);
        if (!renewal) {
            List<String> names =
                    List.of(Texts.of(rotation.reverse() ? "cert.steps.reverse" : "cert.steps", rotation.kind())
                            .split(",", -1));
            steps.show(names, rotation.finished() ? names.size() : rotation.step() - 1);
        }
        facts.setText(PlainText.line(
                renewal || rotation.cas().fresh().isEmpty()
                        ? Texts.get(
                                "cert.progress",
                                rotation.nodes().stream()
                                        .filter(Standing::isSettled)
                                        .count(),
                                PlainText.count(rotation.nodes().size(), "node"))
                        : Texts.get(
                                "cert.cas",
                                Texts.heading(rotation.cas().fresh().get(0).name()))));
        drawVerdict(status);
        warnings.showWarnings(rotation.warnings(), rotation.notChecked());
        if (afresh) {
            outcome.clear();
        }
        if (afresh || !nodeList.getItems().equals(rotation.nodes())) {
            nodeList.getItems().setAll(rotation.nodes());
        }
        Halt halt = rotation.pause();
        boolean clients = halt != null && halt.asksAboutClients();
        Optional<Halt.Consent> asked = Optional.ofNullable(halt).flatMap(Halt::consent);
        Views.show(resume, status.needsAttention() && asked.isEmpty());
        Views.show(consent, status.needsAttention() && asked.isPresent());
        asked.ifPresent(word -> consent.setText(Texts.get("cert." + word.word() + ".ready")));
        // What the clients need comes first. The word that they have it is never the primary button.
        clientFiles.getStyleClass().remove(Styles.ACCENT);
        if (clients) {
            clientFiles.getStyleClass().add(Styles.ACCENT);
        }
        Views.show(
                clientFiles,
                idle
                        && rotation.kind() == CertRotation.Kind.CA
                        && (clients || (rotation.finished() && !rotation.reverse())));
        Views.show(amend, status.needsAttention() && halt != null && !clients);
        Views.show(overrule, status.needsAttention() && acceptable(rotation).isPresent());
        Views.show(
                rollBack,
                idle
                        && !rotation.reverse()
                        && (rotation.finished()
                                ? rotation.rollbackUntil()
                                        .filter(session.now()::isBefore)
                                        .isPresent()
                                : rotation.kind() != CertRotation.Kind.CONNECT || rotation.step() == 1));
    }

    private void drawVerdict(CertStatus status) {
        CertRotation rotation = status.rotation();
        Halt halt = rotation.pause();
        if (rotation.finished()) {
            verdict.show(
                    rotation.notChecked().isEmpty() ? Tone.SUCCESS : Tone.WARNING,
                    rotation.reverse() ? Texts.get("cert.undone") : Texts.of("cert.done", rotation.kind()),
                    rotation.rollbackUntil()
                            .filter(session.now()::isBefore)
                            .map(end -> Texts.get("verdict.undo", Texts.time(end)))
                            .orElse(""));
        } else if (!status.needsAttention()) {
            verdict.clear();
        } else if (halt == null) {
            verdict.show(Tone.DANGER, Texts.get("verdict.interrupted"), Texts.get("cert.interrupted"));
        } else {
            verdict.show(Tone.WARNING, Texts.sentence(halt.message()), Texts.sentence(halt.hint()));
        }
    }

    private Region row(Standing node) {
        String name = PlainText.line(node.site().name());
        VBox text = new VBox(2, Views.paragraph(name, "mono", "strong"));
        if (!node.detail().isEmpty()) {
            text.getChildren().add(Views.paragraph(Texts.sentence(node.detail()), "muted"));
        }
        HBox.setHgrow(text, Priority.ALWAYS);
        HBox row = new HBox(12, text);
        if (shown != null
                && shown.needsAttention()
                && node.site().byHand()
                && node.unsettled()
                && node.site().witness().isEmpty()) {
            Button confirm = Views.button(Texts.get("cert.confirm"), () -> {}, "row-action");
            on(confirm, rotation -> actions.confirm(rotation, node.site()));
            confirm.setAccessibleText(confirm.getText() + ": " + name);
            row.getChildren().add(confirm);
        }
        row.getChildren().add(Results.badge(node.result()));
        row.setAlignment(Pos.CENTER_LEFT);
        row.setAccessibleText(name + ": " + Texts.of("result", node.result()) + ". " + node.detail());
        return row;
    }

    private static Optional<Blocker.Code> acceptable(CertRotation rotation) {
        return Stream.of(Blocker.Code.values())
                .filter(code -> code.canBeAccepted()
                        && code != Blocker.Code.HOST_UNREACHABLE
                        && rotation.pause() != null
                        && code.word().equals(rotation.pause().code()))
                .findFirst();
    }

    private void on(Button button, Consumer<CertRotation> action) {
        onShown(button, status -> action.accept(status.rotation()));
    }
}
