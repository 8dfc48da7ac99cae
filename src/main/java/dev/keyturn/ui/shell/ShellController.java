package dev.keyturn.ui.shell;

import dev.keyturn.cert.inventory.view.ItemFilter;
import dev.keyturn.cluster.route.HostAccess;
import dev.keyturn.cluster.route.HostRule;
import dev.keyturn.cluster.route.NodeAddress;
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
import dev.keyturn.ui.session.TaskView;
import dev.keyturn.ui.session.ViewContext;
import dev.keyturn.ui.settings.AdoptDialog;
import dev.keyturn.ui.settings.HostRuleController;
import dev.keyturn.ui.settings.SharingDialogs;
import java.time.Duration;
import java.util.EnumMap;
import java.util.HashMap;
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
    private Page chosen = Page.OVERVIEW;
    private final Map<Page, ToggleButton> buttons = new EnumMap<>(Page.class);
    private final UnfinishedBanner unfinished;
    private final OwnTokensBanner ownTokens;
    private final ExpiryBanner expiring;
    private final TaskSlot task = new TaskSlot(this::resumeTask);
    private final Map<String, Label> captions = new HashMap<>();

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
    private VBox lastTabs;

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
        content.getChildren().addAll(0, List.of(task.banner, unfinished, warningBanner(), ownTokens, expiring));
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
        task.leave();
        select(page);
    }

    @Override
    public void open(TaskView view) {
        task.put(new TaskSlot.Open(
                view,
                session.cluster.get(),
                task.inFront()
                        .flatMap(any -> task.open())
                        .map(TaskSlot.Open::origin)
                        .orElse(chosen)));
        showTask();
    }

    @Override
    public void close(TaskView view) {
        task.open().filter(open -> open.view().equals(view)).ifPresent(open -> {
            boolean inFront = task.inFront().isPresent();
            task.discard();
            if (inFront) {
                show(open.origin());
            }
        });
    }

    @Override
    public void setAside(TaskView view) {
        task.open().filter(open -> open.view().equals(view)).ifPresent(open -> show(open.origin()));
    }

    private void resumeTask() {
        task.open().ifPresent(open -> session.choose(open.cluster()));
        task.bringBack();
        showTask();
    }

    private void showTask() {
        select(Page.ROTATIONS);
    }

    void show(String cluster, Page page) {
        session.choose(cluster);
        show(page);
    }

    @FXML
    void searchEverything() {
        new SearchDialog(desk, new SearchIndex(desk, this, pages, menus.actions));
    }

    @Override
    public void scanTokens() {
        show(Page.TOKENS);
        pages.tokens().scan();
    }

    @Override
    public void auditTokens(String words) {
        show(Page.TOKENS);
        pages.tokens().audit(words);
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
        if (task.inFront().isPresent()) {
            return;
        }
        switch (chosen) {
            case SERVICES -> pages.services().scan();
            case JOIN -> pages.join.lookAgain();
            case TOKENS -> pages.tokens().refresh();
            case ROTATIONS -> pages.rotations().askColleagues();
            case NODES -> pages.nodes().load();
            case OVERVIEW -> pages.overview().refresh();
            default -> pages.inventory.scan();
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
    /** The buttons are no toggle group, in which Tab would reach only one of them. */
    private void select(Page page) {
        chosen = page;
        buttons.forEach((each, tab) -> tab.setSelected(each == page));
        showView();
    }

    private void addTab(Page page) {
        ToggleButton tab = new ToggleButton(page.title(), new FontIcon(page.icon));
        tab.setId(page.word() + "Tab");
        tab.getStyleClass().add("nav");

        tab.setSelected(page == Page.OVERVIEW);
        tab.setOnAction(event -> show(page));
        if (!page.group.isEmpty() && !captions.containsKey(page.group)) {
            captions.put(page.group, Views.label(Texts.get("group." + page.group), "caption", "group"));
            tabs.getChildren().add(captions.get(page.group));
        }
        (page == Page.SETTINGS ? lastTabs : tabs).getChildren().add(tab);
        buttons.put(page, tab);
    }

    private void followSession() {
        session.clusters.subscribe(all -> {
            clusterChoice.getItems().setAll(session.clusterNames());
            clusterChoice.setDisable(session.clusterNames().isEmpty());
            showCluster();
        });
        session.watched.subscribe((before, now) -> showView());
        session.cluster.subscribe((before, now) -> {
            task.leave();
            showCluster();
        });
        clusterChoice.valueProperty().subscribe((before, name) -> {
            if (name != null) {
                session.choose(name);
            }
        });
        session.procedures.subscribe(all -> showBanners());
    }

    private void showCluster() {
        String name = session.clusterNames().contains(session.cluster.get()) ? session.cluster.get() : null;
        clusterChoice.setTooltip(name == null ? null : new Tooltip(name));
        clusterChoice.setValue(name);
        buttons.forEach((page, tab) -> Views.show(tab, offers(page)));
        if (!offers(chosen)) {
            show(Page.OVERVIEW);
        }
        showView();
    }

    private void showView() {
        Parent view = task.inFront().isPresent()
                ? task.inFront().get().root()
                : (chosen.needsCluster() && session.cluster.get().isEmpty())
                                || (chosen == Page.OVERVIEW && !pages.inventory.hasSources())
                        ? pages.welcome()
                        : pages.root(chosen);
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
        if (task.inFront().isEmpty()) {
            memory.follow(chosen.word(), (Parent) stage.getChildren().get(0));
        }
        if (task.inFront().isPresent()) {
            task.inFront().get().firstFocus().requestFocus();
        } else if (!desk.dialogs().isOpen()) {
            Stream.of(
                            ".tree-view",
                            "#timeline",
                            ".table-view",
                            ".list-view.rows",
                            "#connect",
                            "#first-scan",
                            ".first-action")
                    .map(stage::lookup)
                    .filter(node -> node != null && Views.lineage(node).allMatch(Node::isVisible))
                    .findFirst()
                    .orElse(stage)
                    .requestFocus();
        }
    }

    private void showBanners() {
        unfinished.update(rotation -> chosen == Page.OVERVIEW
                || (chosen == Page.ROTATIONS && rotation.cluster().equals(session.cluster.get())));
        expiring.update(
                chosen == Page.OVERVIEW
                        || chosen == Page.EXPIRY
                        || task.inFront().isPresent(),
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
    public void rotateOlderThan(Duration age) {
        WizardController.open(desk, age);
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
            // Whatever has asked for the CA stays in front.
            if (!desk.dialogs().isOpen() && task.inFront().isEmpty() && chosen != Page.OVERVIEW) {
                show(Page.AUTHORITIES);
                pages.authorities().showSigningKeys();
            }
        });
    }

    @Override
    public void editHostAccess(@Nullable NodeAddress node) {
        List<HostRule> rules = session.hosts.get().of(session.cluster.get());
        if (node == null && rules.size() > 1) {
            showNode(session.cluster.get(), "");
        } else {
            HostRuleController.open(
                    desk,
                    node == null
                            ? rules.stream().findFirst().orElse(null)
                            : HostAccess.ruleFor(rules, node.id()).orElse(null),
                    node);
        }
    }

    @Override
    public void addHostAccess() {
        HostRuleController.open(desk, null, null);
    }

    @Override
    public void createOwnTokens() {
        AdoptDialog.open(desk, session.cluster.get());
    }

    @Override
    public void approveCommands() {
        SharingDialogs.approve(desk, session.cluster.get(), () -> {});
    }

    @Override
    public void showNode(String cluster, String node) {
        show(cluster, Page.NODES);
        pages.nodes().showOnly(node);
    }

    @Override
    public void showSettings() {
        show(Page.SETTINGS);
    }

    @Override
    public void showRotations() {
        show(Page.ROTATIONS);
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
