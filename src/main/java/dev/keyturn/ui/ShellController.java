package dev.keyturn.ui;

import static java.util.Objects.requireNonNull;

import dev.keyturn.ghosts.GhostScan;
import dev.keyturn.inventory.ItemFilter;
import dev.keyturn.tokens.ListedToken;
import dev.keyturn.ui.activity.ActivityController;
import dev.keyturn.ui.authorities.AuthoritiesController;
import dev.keyturn.ui.authorities.ImportDialog;
import dev.keyturn.ui.common.Desk;
import dev.keyturn.ui.common.Dialogs;
import dev.keyturn.ui.common.Navigation;
import dev.keyturn.ui.common.Session;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.connect.CockroachController;
import dev.keyturn.ui.connect.ConnectController;
import dev.keyturn.ui.expiry.ExpiryController;
import dev.keyturn.ui.inventory.InventoryModel;
import dev.keyturn.ui.join.JoinController;
import dev.keyturn.ui.overview.OverdueTokens;
import dev.keyturn.ui.overview.OverviewView;
import dev.keyturn.ui.rotations.RotationsController;
import dev.keyturn.ui.rotations.WizardController;
import dev.keyturn.ui.services.ServicesController;
import dev.keyturn.ui.settings.SettingsController;
import dev.keyturn.ui.tokens.TokensController;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javafx.fxml.FXML;
import javafx.scene.Node;
import javafx.scene.control.ComboBox;
import javafx.scene.control.Label;
import javafx.scene.control.Toggle;
import javafx.scene.control.ToggleButton;
import javafx.scene.control.ToggleGroup;
import javafx.scene.control.Tooltip;
import javafx.scene.image.ImageView;
import javafx.scene.input.KeyCode;
import javafx.scene.input.KeyEvent;
import javafx.scene.layout.StackPane;
import javafx.scene.layout.VBox;
import org.jspecify.annotations.Nullable;

/** The sidebar, and the view that it has chosen. */
final class ShellController implements Navigation {
    private final Session session;
    private final Runnable locking;
    private final Desk desk;
    private final TokensController tokens;
    private final RotationsController rotations;
    private final ServicesController services;
    private final InventoryModel inventory;
    private final AuthoritiesController authorities;
    private final ExpiryController expiry;
    private final JoinController join;
    private final ActivityController activity;
    private final Map<Toggle, Node> views;
    private final Node welcome;
    private final UnfinishedBanner unfinished;
    private final OwnTokensBanner ownTokens;
    private final OverdueTokens overdue;

    @FXML
    private ImageView logo;

    @FXML
    private Label simulated;

    @FXML
    private ComboBox<String> clusterChoice;

    @FXML
    private ToggleGroup sidebar;

    @FXML
    private ToggleButton overviewTab;

    @FXML
    private ToggleButton authoritiesTab;

    @FXML
    private ToggleButton expiryTab;

    @FXML
    private ToggleButton joinTab;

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
    private VBox content;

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
        this.inventory = new InventoryModel(session);
        this.authorities = new AuthoritiesController(desk, inventory);
        this.expiry = new ExpiryController(desk, inventory);
        this.join = new JoinController(desk);
        this.overdue = new OverdueTokens(session);
        this.views = Map.of(
                joinTab,
                join.root(),
                overviewTab,
                new OverviewView(desk, inventory, overdue),
                authoritiesTab,
                authorities.root(),
                expiryTab,
                expiry.root(),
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
        this.welcome = Welcome.of(desk);
        this.unfinished = new UnfinishedBanner(desk);
        this.ownTokens = new OwnTokensBanner(desk);
        content.getChildren().addAll(0, List.of(unfinished, ownTokens));
        logo.setImage(Views.icon());
        Views.show(simulated, demo);

        followSession();
        unfinished.openIfExposed();
    }

    Dialogs dialogs() {
        return desk.dialogs();
    }

    /** The shortcuts that work wherever no dialog is open. */
    void onKey(KeyEvent key) {
        int tab = key.getCode().getCode() - KeyCode.DIGIT1.getCode();
        if (key.isShortcutDown() && key.getCode() == KeyCode.L) {
            lock();
        } else if (desk.dialogs().isOpen()) {
            return;
        } else if (key.isShortcutDown()
                && tab >= 0
                && tab < sidebar.getToggles().size()) {
            if (sidebar.getToggles().get(tab) instanceof ToggleButton button && button.isVisible()) {
                button.setSelected(true);
            }
        } else if (key.isShortcutDown() && key.getCode() == KeyCode.F) {
            search();
        } else if (key.getCode() == KeyCode.F5) {
            refresh();
        }
    }

    /** Ends what runs in the background for the views. */
    void close() {
        inventory.cancel();
        join.close();
    }

    void unlocked() {
        ownTokens.rotateIfDue();
        focusView();
    }

    boolean awaitsNodes() {
        return join.isListening();
    }

    private void search() {
        if (activityTab.isSelected()) {
            activity.focusSearch();
        } else if (authoritiesTab.isSelected()) {
            authorities.focusSearch();
        } else if (expiryTab.isSelected() || !tokensTab.isVisible()) {
            expiryTab.setSelected(true);
            expiry.focusSearch();
        } else {
            showTokens();
            tokens.focusSearch();
        }
    }

    private void refresh() {
        if (servicesTab.isSelected()) {
            services.scan();
        } else if (joinTab.isSelected()) {
            join.lookAgain();
        } else if (needsCluster() && session.chosenCluster().isPresent()) {
            tokens.load();
            rotations.askColleagues();
        } else {
            inventory.scan();
            overdue.load();
        }
    }

    private boolean needsCluster() {
        return joinTab.isSelected() || tokensTab.isSelected() || rotationsTab.isSelected() || servicesTab.isSelected();
    }

    private void followSession() {
        Stream.of(session.clusters, session.cockroaches)
                .forEach(kind -> kind.subscribe(all -> {
                    clusterChoice.getItems().setAll(session.clusterNames());
                    clusterChoice.setDisable(session.clusterNames().isEmpty());
                    showCluster();
                }));
        session.watched.subscribe((before, now) -> showView());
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
        session.undertakings.subscribe(all -> showUnfinished());
    }

    private void showCluster() {
        String name = session.clusterNames().contains(session.cluster.get()) ? session.cluster.get() : null;
        clusterChoice.setTooltip(name == null ? null : new Tooltip(name));
        clusterChoice.setValue(name);
        boolean cockroach = session.chosenCockroach().isPresent();
        Stream.of(tokensTab, servicesTab).forEach(tab -> Views.show(tab, !cockroach));
        if (cockroach && (tokensTab.isSelected() || servicesTab.isSelected())) {
            overviewTab.setSelected(true);
        }
        showView();
    }

    private void showView() {
        Node view = (needsCluster() && session.cluster.get().isEmpty())
                        || (overviewTab.isSelected() && !inventory.hasSources())
                ? welcome
                : requireNonNull(views.get(sidebar.getSelectedToggle()));
        if (!stage.getChildren().contains(view)) {
            stage.getChildren().setAll(view);
            focusView();
        }
        showUnfinished();
    }

    /** Puts the keyboard in the view: left alone it falls to the cluster switcher, where one arrow key changes cluster. */
    private void focusView() {
        if (!desk.dialogs().isOpen()) {
            stage.applyCss();
            Stream.of(".tree-view", "#timeline", ".table-view", ".list-view.rows", "#connect", "#first-scan")
                    .map(stage::lookup)
                    .filter(node -> node != null && Views.lineage(node).allMatch(Node::isVisible))
                    .findFirst()
                    .orElse(stage)
                    .requestFocus();
        }
    }

    private void showUnfinished() {
        unfinished.update(rotation -> overviewTab.isSelected()
                || (rotationsTab.isSelected() && rotation.cluster().equals(session.cluster.get())));
    }

    @FXML
    @Override
    public void addCluster() {
        ConnectController.open(desk, null);
    }

    @Override
    public void editCluster() {
        session.chosenCluster().ifPresent(cluster -> ConnectController.open(desk, cluster));
        session.chosenCockroach().ifPresent(cluster -> CockroachController.open(desk, cluster));
    }

    @Override
    public void showToken(String cluster, String accessor) {
        session.choose(cluster);
        showTokens();
        tokens.showOnly(accessor);
    }

    @Override
    public void showExpiry(ItemFilter.Sort sort) {
        expiryTab.setSelected(true);
        expiry.showOnly(sort);
    }

    @Override
    public void scanForGhosts(String cluster) {
        session.choose(cluster);
        servicesTab.setSelected(true);
        services.scan();
    }

    @Override
    public void rotate(ListedToken token) {
        WizardController.open(desk, token);
    }

    @Override
    public void rotate(List<ListedToken> several) {
        WizardController.open(desk, several);
    }

    @Override
    public void offerOwnTokens(String cluster) {
        ownTokens.offer(cluster);
    }

    @Override
    public void importAuthority() {
        ImportDialog.open(desk);
    }

    @Override
    public void showTokens() {
        tokensTab.setSelected(true);
    }

    @Override
    public void showRotation(String cluster, String id) {
        session.choose(cluster);
        rotationsTab.setSelected(true);
        rotations.select(id);
    }

    @Override
    public void renew(String cluster, List<String> nodes, @Nullable String certificate) {
        session.choose(cluster);
        WizardController.renew(desk, nodes, certificate);
    }

    @Override
    public void rollOver(String cluster) {
        session.choose(cluster);
        WizardController.rollOver(desk);
    }

    @FXML
    @Override
    public void lock() {
        locking.run();
    }
}
