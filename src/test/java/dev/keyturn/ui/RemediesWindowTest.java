package dev.keyturn.ui;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Blocker;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Exhaustive;
import dev.keyturn.lab.RealConsul;
import dev.keyturn.lab.Simulation;
import dev.keyturn.procedure.Journals;
import dev.keyturn.procedure.model.Journal;
import dev.keyturn.procedure.model.OpenAction;
import dev.keyturn.procedure.model.Pause;
import dev.keyturn.procedure.model.Plan;
import dev.keyturn.procedure.model.Remedy;
import dev.keyturn.store.Preferences;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.journal.Rotation;
import dev.keyturn.token.journal.RotationRecords;
import dev.keyturn.token.rotation.RotationStatus;
import dev.keyturn.ui.rotations.FirstPage;
import dev.keyturn.ui.rotations.WizardController;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javafx.scene.Node;
import javafx.scene.control.ButtonBase;
import javafx.scene.control.Label;
import javafx.scene.input.Clipboard;
import javafx.scene.input.KeyCode;
import javafx.scene.layout.Region;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Goes through every code of a blocker and of a pause, and presses each remedy that the window offers for it. */
@Exhaustive
class RemediesWindowTest {
    /** No command lifts these. Their own words say what a person must do, and some can be accepted. */
    private static final String FOR_A_PERSON =
            "login-token vault-token anonymous-token legacy-token retired-token enterprise-unsupported reader-locked-out requests-denied token-lacks-rights agent-would-stall reload-resets-checks connect-unsupported gossip-unencrypted new-holder was-undone";

    @RegisterExtension
    @Order(1)
    final Admin admin = new Admin();

    @RegisterExtension
    @Order(2)
    final Simulation simulation = new Simulation();

    @RegisterExtension
    @Order(3)
    final WindowDriver window = new WindowDriver();

    /** The cluster is a colleague's, so that a command waits for approval. */
    @BeforeEach
    void connect() {
        String export = admin.path("export").toString();
        String password = admin.file("password", "for my colleague").toString();
        admin.asColleague(() -> {
            simulation.connect(admin);
            admin.run("host", "add", "c1", "--local", "--reload", "true").exits(0);
            return admin.run("cluster", "export", "--out", export, "--password-file", password, "--with-credentials")
                    .exits(0);
        });
        admin.run("cluster", "import", export, "--password-file", password);
    }

    @Test
    void eachBlockerHasItsButtonsWhichLeadBackToThePlan() {
        window.open(admin.wiring());
        window.find("#tokensTab");
        List<String> withoutButton = new ArrayList<>();
        for (ErrorCode code : Stream.of(ErrorCode.values())
                .filter(RemediesWindowTest::isBlocker)
                .toList()) {
            Blocked page = new Blocked(code);
            window.run(() -> new WizardController(window.desk(), page, "Blocked", "simulated"));
            fire("#next");
            window.find(code.word());
            for (Remedy remedy : Remedy.of(code)) {
                fire(styleOf(remedy));
                switch (remedy) {
                    case CHANGE_REQUEST -> fire("#next");
                    case NODES, STORES, ROTATIONS -> fire("#back-to-task");
                    case RENEW_CA -> cancelPage();
                    default -> closeDialog();
                }
                window.find(code.word());
            }
            if (Remedy.of(code).isEmpty()) {
                withoutButton.add(code.word());
                assertThat(window.text()).contains("Ask its owner.");
            }
            if (code == ErrorCode.HOLDER_UNCOVERED) {
                fire(styleOf(Remedy.ADD_HOLDERS));
                window.find("#start");
                assertThat(page.added).map(Holder::toString).containsExactly("kv:missed");
            } else if (code.canBeAccepted()) {
                fire("#accept-" + code.word());
                window.find("#start");
                fire(".replan");
                window.find("#accept-" + code.word());
                window.find("#start");
            }
        }
        assertThat(withoutButton).containsExactlyInAnyOrder(FOR_A_PERSON.split(" "));
    }

    @Test
    void eachPauseHasAButtonForEachOfItsActions() {
        simulation.admin.token("app", RealConsul.AGENT_RULES);
        String id = admin.rotate("app", "--to", "manual:CI").exits(3).text("id");
        Preferences preferences = admin.workspace().tokens().preferences();
        Rotation paused = admin.workspace().rotations().records().choose(id);
        window.open(admin.wiring());
        window.click("#rotationsTab");
        Set<List<?>> pressed = new HashSet<>();
        for (ErrorCode code : ErrorCode.values()) {
            Pause pause = new Pause(
                    code,
                    "it stopped for " + code.word(),
                    "",
                    code == ErrorCode.HOLDER_UNCOVERED || code == ErrorCode.REGISTRATION_UNCOVERED
                            ? List.of(Holder.parse("kv:missed"))
                            : List.of());
            Rotation journal = paused.at(new Journal.Position(false, false, pause), admin.clock.instant());
            List<OpenAction> actions = new RotationStatus(journal)
                    .actions(admin.clock.instant()).stream()
                            .filter(action -> !action.label().isEmpty())
                            .toList();
            List<Remedy> remedies = Remedy.of(code).stream()
                    .filter(remedy -> remedy != Remedy.CHANGE_REQUEST)
                    .toList();
            assertThat(actions).as(code.word()).extracting(OpenAction::type).contains(OpenAction.Type.ROLL_BACK);
            // Codes with the same actions and remedies have the same buttons.
            if (pressed.add(List.of(actions.stream().map(OpenAction::label).toList(), remedies))) {
                preferences.update(draft -> Journals.save(draft, RotationRecords.ROTATIONS, journal));
                window.awaitText("It stopped for " + code.word() + ".");
                remedies.forEach(this::followFromPause);
                actions.stream()
                        .sorted(Comparator.comparing(action -> action.type() == OpenAction.Type.RESUME))
                        .forEach(this::carryOut);
            }
        }
        assertThat(pressed).hasSizeGreaterThan(8);
    }

    private void followFromPause(Remedy remedy) {
        fire(styleOf(remedy));
        switch (remedy) {
            case NODES, STORES -> fire("#review");
            case ROTATIONS -> {}
            case RENEW_CA -> cancelPage();
            default -> closeDialog();
        }
        window.find(styleOf(remedy));
    }

    private void carryOut(OpenAction action) {
        fire(action.label());
        switch (action.type()) {
            case RESUME -> {
                window.awaitText("Waiting for you to place");
                window.find("#forget");
            }
            case COPY_SECRET ->
                await().until(() ->
                        window.onFx(() -> Clipboard.getSystemClipboard().hasString()));
            default -> closeDialog();
        }
    }

    private void fire(String query) {
        ButtonBase button = (ButtonBase) window.find(query);
        window.run(button::fire);
    }

    private void closeDialog() {
        window.find(".scrim");
        window.robot.push(KeyCode.ESCAPE);
        await().until(() -> window.onFx(() -> !window.desk().dialogs().isOpen()));
    }

    private static String styleOf(Remedy remedy) {
        return ".remedy-" + remedy.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    private static boolean isBlocker(ErrorCode code) {
        try {
            return ErrorCode.ofBlocker(code.word()) == code;
        } catch (BadInputException e) {
            return false;
        }
    }

    /** A request whose plan has one blocker, until a holder is added. */
    private static final class Blocked implements FirstPage {
        final List<Holder> added = new ArrayList<>();
        private final Label root = new Label("The request");
        private final ErrorCode code;

        Blocked(ErrorCode code) {
            this.code = code;
        }

        @Override
        public Region root() {
            return root;
        }

        @Override
        public Node firstFocus() {
            return root;
        }

        @Override
        public Optional<Consumer<List<Holder>>> holderSink() {
            return Optional.of(added::addAll);
        }

        @Override
        public Optional<Supplier<Plan>> request() {
            Blocker blocker = Blocker.liftedBy(
                    code == ErrorCode.HOLDER_UNCOVERED ? List.of("kv:missed") : List.of(),
                    code,
                    "something is in the way",
                    "ask its owner");
            Plan plan =
                    new Touching.Wanted(List.of("a folder"), added.isEmpty() ? List.of(blocker) : List.of(), Set.of());
            return Optional.of(() -> plan);
        }
    }

    private void cancelPage() {
        window.awaitText("Renew the CA");
        fire("#close");
    }
}
