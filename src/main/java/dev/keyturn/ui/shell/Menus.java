package dev.keyturn.ui.shell;

import dev.keyturn.cert.inventory.Inventory;
import dev.keyturn.cert.inventory.export.ExportFormat;
import dev.keyturn.token.audit.TokenTask;
import dev.keyturn.ui.activity.ReportDialog;
import dev.keyturn.ui.common.RowMenu;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.connect.CockroachDialog;
import dev.keyturn.ui.inventory.ExportDialog;
import dev.keyturn.ui.inventory.WatchController;
import dev.keyturn.ui.session.ClusterCa;
import dev.keyturn.ui.session.Page;
import dev.keyturn.ui.session.Session;
import dev.keyturn.ui.session.ViewContext;
import dev.keyturn.ui.settings.SharingDialogs;
import dev.keyturn.ui.tokens.RevokeDialog;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import javafx.beans.value.ObservableValue;
import javafx.scene.control.Menu;
import javafx.scene.control.MenuBar;
import javafx.scene.control.MenuItem;
import javafx.scene.control.SeparatorMenuItem;
import javafx.scene.input.KeyEvent;
import javafx.stage.Window;
import javafx.stage.WindowEvent;

/** Builds the menu bar, and the shortcuts that it shows. */
public final class Menus {
    public static final String QUIT = "Shortcut+Q";

    final MenuBar bar = new MenuBar();
    private final List<Action> actions = new ArrayList<>();

    private final ViewContext desk;
    private final Action lock;
    private final Action quit;
    private final Action search;

    Menus(Navigator go, ShellController shell) {
        this.desk = go.desk;
        Session session = desk.session();
        BooleanSupplier consul = () -> session.chosenConsul().isPresent();
        BooleanSupplier any = () -> !desk.cluster().isEmpty();
        lock = Action.of("lock", shell::lock).on("Shortcut+L");
        quit = Action.of("menu.quit", () -> quit(bar.getScene().getWindow())).on(QUIT);
        search = Action.of("menu.search", shell::searchEverything).on("Shortcut+K");

        ObservableValue<Inventory> inventory = go.pages.inventory.inventory;

        Menu file = menu("menu.file");
        group(
                file,
                Action.of("welcome.action", go::addCluster).on("Shortcut+N"),
                Action.of("welcome.cockroach", () -> CockroachDialog.open(desk, null))
                        .on("Shortcut+Shift+N"),
                Action.of("welcome.import", () -> SharingDialogs.take(desk)));
        group(
                file,
                Action.of("welcome.files", () -> WatchController.open(desk, List.of()))
                        .on("Shortcut+O"),
                Action.of("menu.export", () -> ExportDialog.open(desk, inventory.getValue(), ExportFormat.HTML))
                        .on("Shortcut+E")
                        .when(() -> !inventory.getValue().items().isEmpty()),
                Action.of("report.open", () -> ReportDialog.open(desk)));
        group(file, lock, quit);

        Menu cluster = menu("menu.cluster");
        group(
                cluster,
                Action.of("menu.map", go::scanTokens).when(consul),
                Action.of("menu.audit", () -> go.auditTokens("")).when(consul),
                Action.of("tokens.create", () -> go.begin(TokenTask.of(TokenTask.Action.CREATE, null), List.of()))
                        .when(consul),
                Action.of("menu.rotate", () -> go.rotate(List.of())).when(consul),
                Action.of("menu.revoke", () -> RevokeDialog.open(desk)).when(consul),
                Action.of("overview.scan", () -> go.scanForGhosts(desk.cluster()))
                        .when(consul));
        group(
                cluster,
                Action.of("menu.admit", go::admitNode).when(any),
                Action.of("menu.renew", () -> go.renew(desk.cluster(), List.of("*"), null))
                        .when(any),
                Action.of("cert.rollover.ca", () -> go.rollOver(ClusterCa.inFiles(desk.cluster())))
                        .when(any),
                Action.of("cert.ca.renew", () -> go.renewCa(desk.cluster())).when(any),
                Action.of("signers.import", go::importAuthority),
                Action.of("menu.gossip", go::rotateGossipKey).when(consul),
                Action.of("menu.stolen", () -> go.lockOut("")).when(any));
        group(cluster, Action.of("tokens.edit", go::editCluster).when(any));

        Menu view = menu("menu.view");
        group(
                view,
                Stream.of(Page.values())
                        .map(page -> Action.of("view." + page.word(), () -> shell.show(page))
                                .on("Shortcut+"
                                        + (page == Page.SETTINGS
                                                ? "Comma"
                                                : (List.of(Page.values()).indexOf(page) + 1) % 10))
                                .when(() -> shell.offers(page)))
                        .toArray(Action[]::new));
        group(
                view,
                search,
                Action.of("menu.find", shell::find).on("Shortcut+F"),
                Action.of("refresh", shell::refresh).on("F5"));
        group(
                view,
                Action.of("menu.theme", () -> session.changeSettings(now -> now.withDark(!now.dark())))
                        .on("Shortcut+T"));

        group(
                menu("menu.help"),
                Action.of("menu.manual", () -> ManualDialog.open(desk)).on("F1"),
                Action.of("menu.shortcuts", () -> HelpDialogs.shortcuts(desk, actions))
                        .on("Shift+F1"),
                Action.of("menu.about", () -> HelpDialogs.about(desk)));
        bar.setUseSystemMenuBar(true);
    }

    /** Takes the key before the menu's own accelerator would, which knows nothing of dialogs. */
    void onKey(KeyEvent key) {
        actions.stream()
                .filter(action -> action.keys() != null && action.keys().match(key))
                .findFirst()
                .ifPresent(action -> {
                    key.consume();
                    run(action);
                });
    }

    /** Returns what the search offers, which is all that can be done now but the search itself. */
    List<Action> searchable() {
        return actions.stream()
                .filter(action -> action.available().getAsBoolean() && !action.equals(search))
                .toList();
    }

    private void run(Action action) {
        if (action.available().getAsBoolean()
                && (action.equals(lock)
                        || action.equals(quit)
                        || !desk.dialogs().isOpen())) {
            action.run().run();
        }
    }

    private Menu menu(String key) {
        Menu menu = new Menu(Texts.get(key));
        bar.getMenus().add(menu);
        return menu;
    }

    private void group(Menu menu, Action... group) {
        if (!menu.getItems().isEmpty()) {
            menu.getItems().add(new SeparatorMenuItem());
        }
        for (Action action : group) {
            MenuItem item = RowMenu.item(action.text(), () -> run(action));
            item.setAccelerator(action.keys());
            menu.addEventHandler(
                    Menu.ON_SHOWING,
                    event -> item.setDisable(!action.available().getAsBoolean()));
            menu.getItems().add(item);
            actions.add(action);
        }
    }

    /** Asks to close as the window's own button would, so that a running rotation is asked about. */
    public static void quit(Window window) {
        window.fireEvent(new WindowEvent(window, WindowEvent.WINDOW_CLOSE_REQUEST));
    }
}
