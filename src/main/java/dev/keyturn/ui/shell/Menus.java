package dev.keyturn.ui.shell;

import dev.keyturn.cert.inventory.export.ExportFormat;
import dev.keyturn.ui.common.RowMenu;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.connect.CockroachDialog;
import dev.keyturn.ui.inventory.ExportDialog;
import dev.keyturn.ui.inventory.WatchController;
import dev.keyturn.ui.session.ClusterCa;
import dev.keyturn.ui.session.Session;
import dev.keyturn.ui.session.ViewContext;
import dev.keyturn.ui.settings.SharingDialogs;
import dev.keyturn.ui.tokens.RevokeDialog;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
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
    final List<Action> actions = new ArrayList<>();

    private final ViewContext desk;
    private final Action lock;
    private final Action quit;

    Menus(ViewContext desk, ShellController shell, Pages pages) {
        this.desk = desk;
        Session session = desk.session();
        BooleanSupplier consul = () -> session.chosenConsul().isPresent();
        BooleanSupplier any = () -> !session.cluster.get().isEmpty();
        lock = Action.of("lock", shell::lock).on("Shortcut+L");
        quit = Action.of("menu.quit", () -> quit(bar.getScene().getWindow())).on(QUIT);

        add(
                "menu.file",
                List.of(
                        List.of(
                                Action.of("welcome.action", shell::addCluster).on("Shortcut+N"),
                                Action.of("welcome.cockroach", () -> CockroachDialog.open(desk, null))
                                        .on("Shortcut+Shift+N"),
                                Action.of("welcome.import", () -> SharingDialogs.take(desk))),
                        List.of(
                                Action.of("welcome.files", () -> WatchController.open(desk, List.of()))
                                        .on("Shortcut+O"),
                                Action.of(
                                                "menu.export",
                                                () -> ExportDialog.open(
                                                        desk, pages.inventory.inventory.get(), ExportFormat.HTML))
                                        .on("Shortcut+E")
                                        .when(() -> !pages.inventory
                                                .inventory
                                                .get()
                                                .items()
                                                .isEmpty())),
                        List.of(lock, quit)));
        add(
                "menu.cluster",
                List.of(
                        List.of(
                                Action.of("menu.rotate", () -> shell.rotate(List.of()))
                                        .when(consul),
                                Action.of("menu.revoke", () -> RevokeDialog.open(desk))
                                        .when(consul),
                                Action.of("overview.scan", () -> shell.scanForGhosts(session.cluster.get()))
                                        .when(consul)),
                        List.of(
                                Action.of("menu.admit", () -> {
                                            shell.show(Page.JOIN);
                                            pages.join.create();
                                        })
                                        .when(any),
                                Action.of("menu.renew", () -> shell.renew(session.cluster.get(), List.of("*"), null))
                                        .when(any),
                                Action.of(
                                                "cert.rollover.ca",
                                                () -> shell.rollOver(ClusterCa.inFiles(session.cluster.get())))
                                        .when(any),
                                Action.of("signers.import", shell::importAuthority)),
                        List.of(Action.of("tokens.edit", shell::editCluster).when(any))));
        add(
                "menu.view",
                List.of(
                        Stream.of(Page.values())
                                .map(page -> Action.of("view." + page.word(), () -> shell.show(page))
                                        .on("Shortcut+"
                                                + (List.of(Page.values()).indexOf(page) + 1))
                                        .when(() -> shell.offers(page)))
                                .toList(),
                        List.of(
                                Action.of("menu.search", shell::searchEverything)
                                        .on("Shortcut+K"),
                                Action.of("menu.find", shell::find).on("Shortcut+F"),
                                Action.of("refresh", shell::refresh).on("F5")),
                        List.of(Action.of(
                                        "menu.theme",
                                        () -> session.changeSettings(settings -> settings.withDark(!settings.dark())))
                                .on("Shortcut+T"))));
        add(
                "menu.help",
                List.of(List.of(
                        Action.of("menu.shortcuts", () -> HelpDialogs.shortcuts(desk, actions))
                                .on("F1"),
                        Action.of("menu.about", () -> HelpDialogs.about(desk)))));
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

    private void run(Action action) {
        if (action.available().getAsBoolean()
                && (action.equals(lock)
                        || action.equals(quit)
                        || !desk.dialogs().isOpen())) {
            action.run().run();
        }
    }

    private void add(String key, List<List<Action>> groups) {
        Menu menu = new Menu(Texts.get(key));
        for (List<Action> group : groups) {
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
        bar.getMenus().add(menu);
    }

    /** Asks to close as the window's own button would, so that a running rotation is asked about. */
    public static void quit(Window window) {
        window.fireEvent(new WindowEvent(window, WindowEvent.WINDOW_CLOSE_REQUEST));
    }
}
