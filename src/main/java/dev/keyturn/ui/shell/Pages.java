package dev.keyturn.ui.shell;

import dev.keyturn.ghost.GhostScan;
import dev.keyturn.ui.activity.ActivityController;
import dev.keyturn.ui.authorities.AuthoritiesController;
import dev.keyturn.ui.common.Placeholder;
import dev.keyturn.ui.expiry.ExpiryController;
import dev.keyturn.ui.inventory.InventoryModel;
import dev.keyturn.ui.join.JoinController;
import dev.keyturn.ui.nodes.NodesView;
import dev.keyturn.ui.overview.OverviewView;
import dev.keyturn.ui.rotations.RotationsController;
import dev.keyturn.ui.services.ServicesController;
import dev.keyturn.ui.session.ViewContext;
import dev.keyturn.ui.settings.SettingsController;
import dev.keyturn.ui.tokens.TokensController;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import javafx.scene.Parent;

/** Holds the views' controllers. Each is made when it is first wanted, so that the window opens sooner. */
final class Pages {
    final InventoryModel inventory;

    /** This controller is made at once, since it listens for the open join tokens. */
    final JoinController join;

    private final ViewContext desk;
    private final boolean demo;
    private final Map<Class<?>, Object> made = new HashMap<>();

    Pages(ViewContext desk, boolean demo) {
        this.desk = desk;
        this.demo = demo;
        this.inventory = new InventoryModel(desk.session());

        this.join = new JoinController(desk);
    }

    Parent root(Page page) {
        return switch (page) {
            case OVERVIEW -> overview();
            case NODES -> nodes();
            case TOKENS -> tokens();
            case ROTATIONS -> rotations();
            case SERVICES -> services().root();
            case AUTHORITIES -> authorities().root();
            case EXPIRY -> expiry().root();
            case JOIN -> join.root();
            case ACTIVITY -> activity();
            case SETTINGS -> once(SettingsController.class, () -> new SettingsController(desk));
        };
    }

    Parent welcome() {
        return once(Placeholder.class, () -> Welcome.of(desk));
    }

    OverviewView overview() {
        return once(OverviewView.class, () -> new OverviewView(desk, inventory));
    }

    NodesView nodes() {
        return once(NodesView.class, () -> new NodesView(desk, inventory));
    }

    TokensController tokens() {
        return once(TokensController.class, () -> new TokensController(desk));
    }

    RotationsController rotations() {
        return once(RotationsController.class, () -> new RotationsController(desk));
    }

    /** The simulated agents sync every two seconds. */
    ServicesController services() {
        return once(
                ServicesController.class,
                () -> new ServicesController(desk, demo ? Duration.ofSeconds(3) : GhostScan.SETTLE));
    }

    AuthoritiesController authorities() {
        return once(AuthoritiesController.class, () -> new AuthoritiesController(desk, inventory));
    }

    ExpiryController expiry() {
        return once(ExpiryController.class, () -> new ExpiryController(desk, inventory));
    }

    ActivityController activity() {
        return once(ActivityController.class, () -> new ActivityController(desk));
    }

    /** Ends what runs in the background for the views. */
    void close() {
        inventory.cancel();
        join.close();
    }

    private <T> T once(Class<T> type, Supplier<T> make) {
        T controller = type.cast(made.get(type));
        if (controller == null) {
            controller = make.get();
            made.put(type, controller);
        }
        return controller;
    }
}
