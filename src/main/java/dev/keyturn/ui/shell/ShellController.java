package dev.keyturn.ui.shell;

import dev.keyturn.ui.banner.Banner;
import dev.keyturn.ui.banner.ExpiryBanner;
import dev.keyturn.ui.banner.OwnTokensBanner;
import dev.keyturn.ui.banner.UnfinishedBanner;
import dev.keyturn.ui.common.Dialogs;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.Page;
import dev.keyturn.ui.session.Session;
import dev.keyturn.ui.session.ViewContext;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import javafx.application.Platform;
import javafx.fxml.FXML;
import javafx.scene.Node;
import javafx.scene.Parent;
import javafx.scene.Scene;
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
public final class ShellController {
    private final Session session;
    private final WindowLayoutStore memory;
    private final Runnable locking;
    private final ViewContext desk;
    private final Pages pages;
    private final Navigator navigator;
    private final Menus menus;
    Page chosen = Page.OVERVIEW;
    private final Map<Page, ToggleButton> buttons = new EnumMap<>(Page.class);
    private final UnfinishedBanner unfinished;
    final OwnTokensBanner ownTokens;
    private final ExpiryBanner expiring;
    final TaskSlot task = new TaskSlot(this::resumeTask);
    private final Set<String> captioned = new HashSet<>();
    private @Nullable Node lastFocused;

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
        this.navigator = new Navigator(this, session, new Dialogs(Views.load(this, "shell.fxml")), demo);
        this.desk = navigator.desk;
        this.pages = navigator.pages;
        this.menus = new Menus(navigator, this);
        this.unfinished = new UnfinishedBanner(desk);
        this.ownTokens = new OwnTokensBanner(desk);
        this.expiring = new ExpiryBanner(desk, pages.inventory);
        frame.getChildren().add(0, menus.bar);
        content.getChildren().addAll(0, List.of(task.banner, unfinished, warningBanner(), ownTokens, expiring));
        Stream.of(Page.values()).forEach(this::addTab);
        logo.setImage(Views.icon());
        Views.show(simulated, demo);

        followSession();
        stage.sceneProperty().flatMap(Scene::focusOwnerProperty).subscribe(this::keepFocusInView);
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
        ControlWarmUp.startIn(content);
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

    void resumeTask() {
        task.open().ifPresent(open -> session.choose(open.cluster()));
        task.bringBack();
        select(Page.ROTATIONS);
    }

    @FXML
    void searchEverything() {
        new SearchDialog(desk, new SearchIndex(desk, pages.inventory.inventory.get(), menus.searchable()));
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
            case SERVICES, JOIN, TOKENS, ROTATIONS, NODES, SCHEDULES, OVERVIEW ->
                pages.view(chosen).refresh();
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
    void select(Page page) {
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
        if (!page.group.isEmpty() && captioned.add(page.group)) {
            tabs.getChildren().add(Views.label(Texts.get("group." + page.group), "caption", "group"));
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
                        : pages.view(chosen);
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
    private void addCluster() {
        navigator.addCluster();
    }

    @FXML
    void lock() {
        locking.run();
    }

    /** When the control with the keyboard vanishes, JavaFX gives it to the window's first, which adds a cluster. */
    private void keepFocusInView(@Nullable Node now) {
        Node before = lastFocused;
        if (now != null) {
            lastFocused = now;
            boolean vanished = before != null
                    && (before.getScene() == null || !Views.lineage(before).allMatch(Node::isVisible));
            if (vanished && Views.lineage(now).anyMatch(clusterChoice.getParent()::equals)) {
                Platform.runLater(this::enterView);
            }
        }
    }
}
