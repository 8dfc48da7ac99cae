package dev.keyturn.ui.shell;

import dev.keyturn.cert.inventory.view.ItemFilter;
import dev.keyturn.token.audit.TokenTask;
import dev.keyturn.token.inventory.ListedToken;
import dev.keyturn.ui.authorities.ImportDialog;
import dev.keyturn.ui.banner.Banner;
import dev.keyturn.ui.banner.ExpiryBanner;
import dev.keyturn.ui.banner.OwnTokensBanner;
import dev.keyturn.ui.banner.UnfinishedBanner;
import dev.keyturn.ui.common.Dialogs;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.connect.ConnectionDialog;
import dev.keyturn.ui.connect.ConsulDialog;
import dev.keyturn.ui.rotations.TokenWizards;
import dev.keyturn.ui.rotations.WizardController;
import dev.keyturn.ui.session.ClusterCa;
import dev.keyturn.ui.session.Navigation;
import dev.keyturn.ui.session.Session;
import dev.keyturn.ui.session.ViewContext;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javafx.application.Platform;
import javafx.fxml.FXML;
import javafx.scene.Node;
import javafx.scene.Parent;
import javafx.scene.control.ComboBox;
import javafx.scene.control.Label;
import javafx.scene.control.ToggleButton;
import javafx.scene.control.ToggleGroup;
import javafx.scene.control.Tooltip;
import javafx.scene.image.ImageView;
import javafx.scene.input.KeyEvent;
import javafx.scene.layout.StackPane;
import javafx.scene.layout.VBox;
import org.jspecify.annotations.Nullable;
import org.kordamp.ikonli.feather.Feather;
import org.kordamp.ikonli.javafx.FontIcon;

/** Runs the sidebar, and the view that it has chosen. */
public final class ShellController implements Navigation {
    private final Session session;
    private final WindowLayoutStore memory;
    private final Runnable locking;
    private final ViewContext desk;
    private final Pages pages;
    private final Menus menus;
    private final ToggleGroup sidebar = new ToggleGroup();
    private final Map<Page, ToggleButton> buttons = new EnumMap<>(Page.class);
    private final UnfinishedBanner unfinished;
    private final OwnTokensBanner ownTokens;
    private final ExpiryBanner expiring;

    @FXML
    private VBox frame;

    @FXML
    private ImageView logo;

    @FXML
    private Label simulated;

    @FXML
    private ComboBox<String> clusterChoice;

    @FXML
    private VBox tabs;

    @FXML
    private VBox content;

    @FXML
    private StackPane stage;

    public ShellController(Session session, WindowLayoutStore memory, boolean demo, Runnable locking) {
        this.session = session;
        this.memory = memory;
        this.locking = locking;
        this.desk = new ViewContext(session, new Dialogs(Views.load(this, "shell.fxml")), this);
        this.pages = new Pages(desk, demo);
        this.menus = new Menus(desk, this, pages);
        this.unfinished = new UnfinishedBanner(desk);
        this.ownTokens = new OwnTokensBanner(desk);
        this.expiring = new ExpiryBanner(desk, pages.inventory);
        frame.getChildren().add(0, menus.bar);
        content.getChildren().addAll(0, List.of(unfinished, warningBanner(), ownTokens, expiring));
        Stream.of(Page.values()).forEach(this::addTab);
        logo.setImage(Views.icon());
        Views.show(simulated, demo);

        followSession();
        unfinished.openIfExposed();
    }

    public Dialogs dialogs() {
        return desk.dialogs();
    }

    public void onKey(KeyEvent key) {
        menus.onKey(key);
    }

    public void close() {
        pages.close();
    }

    public void unlocked() {
        ownTokens.doUpkeep();
        enterView();
    }

    public boolean awaitsNodes() {
        return pages.join.isListening();
    }

    boolean offers(Page page) {
        return !page.isConsulOnly() || !session.isCockroachChosen();
    }

    void show(Page page) {
        sidebar.selectToggle(buttons.get(page));
    }

    void show(String cluster, Page page) {
        session.choose(cluster);
        show(page);
    }

    @FXML
    void searchEverything() {
        new SearchDialog(desk, new SearchIndex(desk, this, pages, menus.actions));
    }

    void scanTokens() {
        show(Page.TOKENS);
        pages.tokens().scan();
    }

    void auditTokens() {
        show(Page.TOKENS);
        pages.tokens().audit();
    }

    void admitNode() {
        show(Page.JOIN);
        pages.join.create();
    }

    /** Puts the keyboard in the view's own search field or, if it has none, searches everywhere. */
    void find() {
        Node field = stage.lookup(".find");
        if (field == null) {
            searchEverything();
        } else {
            field.requestFocus();
        }
    }

    void refresh() {
        switch (page()) {
            case SERVICES -> pages.services().scan();
            case JOIN -> pages.join.lookAgain();
            case TOKENS -> pages.tokens().refresh();
            case ROTATIONS -> pages.rotations().askColleagues();
            default -> {
                pages.inventory.scan();
                pages.overdue.load();
            }
        }
    }

    /** The banner tells of trouble that failed nothing, such as a spare copy of the preferences that cannot be written. */
    private Banner warningBanner() {
        Banner banner = new Banner();
        session.workspace.onWarning(warning -> Platform.runLater(() -> banner.show(
                Tone.WARNING,
                Feather.ALERT_TRIANGLE,
                Texts.sentence(warning),
                Banner.dismissal("close", banner::hide))));
        return banner;
    }

    private Page page() {
        return sidebar.getSelectedToggle() == null
                ? Page.OVERVIEW
                : (Page) sidebar.getSelectedToggle().getUserData();
    }

    private void addTab(Page page) {
        ToggleButton tab = new ToggleButton(page.title(), new FontIcon(page.icon));
        tab.setId(page.word() + "Tab");
        tab.getStyleClass().add("nav");
        tab.setUserData(page);
        tab.setToggleGroup(sidebar);
        tab.setSelected(page == Page.OVERVIEW);
        tabs.getChildren().add(tab);
        buttons.put(page, tab);
    }

    private void followSession() {
        session.clusters.subscribe(all -> {
            clusterChoice.getItems().setAll(session.clusterNames());
            clusterChoice.setDisable(session.clusterNames().isEmpty());
            showCluster();
        });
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
        session.procedures.subscribe(all -> showBanners());
    }

    private void showCluster() {
        String name = session.clusterNames().contains(session.cluster.get()) ? session.cluster.get() : null;
        clusterChoice.setTooltip(name == null ? null : new Tooltip(name));
        clusterChoice.setValue(name);
        buttons.forEach((page, tab) -> Views.show(tab, offers(page)));
        if (!offers(page())) {
            show(Page.OVERVIEW);
        }
        showView();
    }

    private void showView() {
        Parent view = (page().needsCluster() && session.cluster.get().isEmpty())
                        || (page() == Page.OVERVIEW && !pages.inventory.hasSources())
                ? pages.welcome()
                : pages.root(page());
        if (!stage.getChildren().contains(view)) {
            stage.getChildren().setAll(view);
            enterView();
        }
        showBanners();
    }

    /** Puts the keyboard in the view: left alone it falls to the cluster switcher, where one arrow key changes cluster. */
    private void enterView() {
        if (stage.getScene() == null) {
            return;
        }
        stage.applyCss();
        memory.follow(page().word(), (Parent) stage.getChildren().get(0));
        if (!desk.dialogs().isOpen()) {
            Stream.of(".tree-view", "#timeline", ".table-view", ".list-view.rows", "#connect", "#first-scan")
                    .map(stage::lookup)
                    .filter(node -> node != null && Views.lineage(node).allMatch(Node::isVisible))
                    .findFirst()
                    .orElse(stage)
                    .requestFocus();
        }
    }

    private void showBanners() {
        unfinished.update(rotation -> page() == Page.OVERVIEW
                || (page() == Page.ROTATIONS && rotation.cluster().equals(session.cluster.get())));
        expiring.update(
                page() == Page.OVERVIEW || page() == Page.EXPIRY,
                !session.unfinished().isEmpty());
    }

    @FXML
    @Override
    public void addCluster() {
        ConsulDialog.open(desk, null);
    }

    @Override
    public void editCluster() {
        session.chosenCluster().ifPresent(cluster -> ConnectionDialog.edit(desk, cluster));
    }

    @Override
    public void showToken(String cluster, String accessor) {
        show(cluster, Page.TOKENS);
        pages.tokens().showOnly(accessor);
    }

    @Override
    public void showExpiry(ItemFilter.Sort sort) {
        show(Page.EXPIRY);
        pages.expiry().showOnly(sort);
    }

    @Override
    public void scanForGhosts(String cluster) {
        show(cluster, Page.SERVICES);
        pages.services().scan();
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
    public void begin(TokenTask task, List<ListedToken> tokens) {
        TokenWizards.open(desk, task, tokens);
    }

    @Override
    public void offerOwnTokens(String cluster) {
        ownTokens.offer(cluster);
    }

    @Override
    public void importAuthority() {
        ImportDialog.open(desk, () -> {
            // If a dialog asked for the CA, that dialog stays in front.
            if (!desk.dialogs().isOpen()) {
                show(Page.AUTHORITIES);
                pages.authorities().showSigningKeys();
            }
        });
    }

    @Override
    public void showTokens() {
        show(Page.TOKENS);
    }

    @Override
    public void showRotation(String cluster, String id) {
        show(cluster, Page.ROTATIONS);
        pages.rotations().select(id);
    }

    @Override
    public void renew(String cluster, List<String> nodes, @Nullable String certificate) {
        session.choose(cluster);
        WizardController.renew(desk, nodes, certificate);
    }

    @Override
    public void rollOver(ClusterCa ca) {
        session.choose(ca.cluster());
        WizardController.rollOver(desk, ca.kind());
    }

    @FXML
    @Override
    public void lock() {
        locking.run();
    }
}
