package dev.keyturn.ui;

import static java.util.Objects.requireNonNull;

import atlantafx.base.theme.Styles;
import dev.keyturn.base.PlainText;
import dev.keyturn.cluster.SavedCluster;
import dev.keyturn.ghosts.GhostScan;
import dev.keyturn.rotation.Rotation;
import dev.keyturn.tokens.ListedToken;
import dev.keyturn.ui.activity.ActivityController;
import dev.keyturn.ui.common.Desk;
import dev.keyturn.ui.common.Dialogs;
import dev.keyturn.ui.common.Navigation;
import dev.keyturn.ui.common.Placeholder;
import dev.keyturn.ui.common.RotationStatus;
import dev.keyturn.ui.common.Session;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.connect.ConnectController;
import dev.keyturn.ui.rotations.RotationsController;
import dev.keyturn.ui.rotations.WizardController;
import dev.keyturn.ui.services.ServicesController;
import dev.keyturn.ui.settings.SettingsController;
import dev.keyturn.ui.tokens.TokensController;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import javafx.fxml.FXML;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.ComboBox;
import javafx.scene.control.Label;
import javafx.scene.control.Toggle;
import javafx.scene.control.ToggleButton;
import javafx.scene.control.ToggleGroup;
import javafx.scene.control.Tooltip;
import javafx.scene.image.ImageView;
import javafx.scene.input.KeyCode;
import javafx.scene.input.KeyEvent;
import javafx.scene.layout.HBox;
import javafx.scene.layout.StackPane;
import org.kordamp.ikonli.feather.Feather;
import org.kordamp.ikonli.javafx.FontIcon;

/** The sidebar, and the view that it has chosen. */
final class ShellController implements Navigation {
    private final Session session;
    private final Runnable locking;
    private final Desk desk;
    private final TokensController tokens;
    private final RotationsController rotations;
    private final ServicesController services;
    private final ActivityController activity;
    private final Map<Toggle, Node> views;
    private final Placeholder welcome = new Placeholder();

    @FXML
    private ImageView logo;

    @FXML
    private Label simulated;

    @FXML
    private ComboBox<String> clusterChoice;

    @FXML
    private ToggleGroup sidebar;

    @FXML
    private ToggleButton tokensTab;

    @FXML
    private ToggleButton rotationsTab;

    @FXML
    private ToggleButton servicesTab;

    @FXML
    private ToggleButton activityTab;

    @FXML
    private ToggleButton settingsTab;

    @FXML
    private HBox unfinished;

    @FXML
    private Label unfinishedText;

    @FXML
    private FontIcon unfinishedIcon;

    @FXML
    private StackPane stage;

    ShellController(Session session, boolean demo, Runnable locking) {
        this.session = session;
        this.locking = locking;
        this.desk = new Desk(session, new Dialogs(Views.load(this, "shell.fxml")), this);
        this.tokens = new TokensController(desk);
        this.rotations = new RotationsController(desk);
        // The simulated agents sync every two seconds.
        this.services = new ServicesController(desk, demo ? Duration.ofSeconds(3) : GhostScan.SETTLE);
        this.activity = new ActivityController(session);
        this.views = Map.of(
                tokensTab,
                tokens.root(),
                rotationsTab,
                rotations.root(),
                servicesTab,
                services.root(),
                activityTab,
                activity.root(),
                settingsTab,
                new SettingsController(desk).root());
        logo.setImage(Views.icon());
        Views.show(simulated, demo);
        Button connect = Views.button(Texts.get("welcome.action"), this::addCluster, Styles.ACCENT);
        connect.setId("connect");
        welcome.empty(Feather.SERVER, Texts.get("welcome"), Texts.get("welcome.text"), connect);
        followSession();
        review();
    }

    Dialogs dialogs() {
        return desk.dialogs();
    }

    /** The shortcuts that work wherever no dialog is open. */
    void onKey(KeyEvent key) {
        List<ToggleButton> tabs = List.of(tokensTab, rotationsTab, servicesTab, activityTab, settingsTab);
        int tab = List.of(KeyCode.DIGIT1, KeyCode.DIGIT2, KeyCode.DIGIT3, KeyCode.DIGIT4, KeyCode.DIGIT5)
                .indexOf(key.getCode());
        if (key.isShortcutDown() && key.getCode() == KeyCode.L) {
            lock();
        } else if (desk.dialogs().isOpen()) {
            return;
        } else if (key.isShortcutDown() && tab >= 0) {
            tabs.get(tab).setSelected(true);
        } else if (key.isShortcutDown() && key.getCode() == KeyCode.F) {
            if (activityTab.isSelected()) {
                activity.focusSearch();
            } else {
                showTokens();
                tokens.focusSearch();
            }
        } else if (key.getCode() == KeyCode.F5 && servicesTab.isSelected()) {
            services.scan();
        } else if (key.getCode() == KeyCode.F5) {
            tokens.load();
        }
    }

    private void followSession() {
        session.clusters.subscribe(all -> {
            clusterChoice.getItems().setAll(all.stream().map(SavedCluster::name).toList());
            clusterChoice.setDisable(all.isEmpty());
            showCluster();
        });
        session.cluster.subscribe((before, now) -> showCluster());
        clusterChoice.valueProperty().subscribe((before, name) -> {
            if (name != null) {
                session.choose(name);
            }
        });
        sidebar.selectedToggleProperty().subscribe((before, chosen) -> {
            if (chosen == null) {
                before.setSelected(true);
            } else {
                showView();
            }
        });
        session.rotations.subscribe(all -> showUnfinished());
    }

    private void showCluster() {
        clusterChoice.setTooltip(session.chosenCluster()
                .map(cluster -> new Tooltip(cluster.name()))
                .orElse(null));
        clusterChoice.setValue(session.chosenCluster().map(SavedCluster::name).orElse(null));
        showView();
    }

    private void showView() {
        boolean needsCluster = tokensTab.isSelected() || rotationsTab.isSelected() || servicesTab.isSelected();
        Node view = needsCluster && session.cluster.get().isEmpty()
                ? welcome
                : requireNonNull(views.get(sidebar.getSelectedToggle()));
        if (!stage.getChildren().contains(view)) {
            stage.getChildren().setAll(view);
            focusView();
        }
        showUnfinished();
    }

    /** Puts the keyboard in the view: left alone it falls to the cluster switcher, where one arrow key changes cluster. */
    void focusView() {
        if (!desk.dialogs().isOpen()) {
            stage.applyCss();
            Stream.of(".table-view", ".list-view.rows", "#connect", "#first-scan")
                    .map(stage::lookup)
                    .filter(node -> node != null && Views.lineage(node).allMatch(Node::isVisible))
                    .findFirst()
                    .orElse(stage)
                    .requestFocus();
        }
    }

    private void showUnfinished() {
        Optional<RotationStatus> first = firstUnfinished();
        Views.show(
                unfinished,
                first.filter(status -> !rotationsTab.isSelected()
                                || !status.rotation().cluster().equals(session.cluster.get()))
                        .isPresent());
        first.ifPresent(status -> {
            Rotation rotation = status.rotation();
            String key = !status.needsAttention()
                    ? "unfinished.running"
                    : rotation.isExposed() ? "unfinished.exposed" : "unfinished";
            unfinishedText.setText(Texts.get(key, rotation.cluster(), PlainText.line(rotation.title())));
            unfinished.getStyleClass().setAll("banner", (status.needsAttention() ? Tone.WARNING : Tone.INFO).style());
            unfinishedIcon.setIconCode(status.needsAttention() ? Feather.ALERT_TRIANGLE : Feather.ROTATE_CW);
        });
    }

    /** One that stopped with a token deleted comes first, and one that is running last. */
    private Optional<RotationStatus> firstUnfinished() {
        return session.rotations.get().stream()
                .filter(status -> !status.rotation().isFinished())
                .max(Comparator.comparing(RotationStatus::needsAttention)
                        .thenComparing(status -> status.rotation().isExposed()));
    }

    @FXML
    private void review() {
        firstUnfinished().map(RotationStatus::rotation).ifPresent(this::showRotation);
    }

    @FXML
    @Override
    public void addCluster() {
        ConnectController.open(desk, null);
    }

    @Override
    public void editCluster(SavedCluster cluster) {
        ConnectController.open(desk, cluster);
    }

    @Override
    public void rotate(ListedToken token) {
        WizardController.open(desk, token);
    }

    @Override
    public void showTokens() {
        tokensTab.setSelected(true);
    }

    @Override
    public void showRotation(Rotation rotation) {
        session.choose(rotation.cluster());
        rotationsTab.setSelected(true);
        rotations.select(rotation.id());
    }

    @FXML
    @Override
    public void lock() {
        locking.run();
    }
}
