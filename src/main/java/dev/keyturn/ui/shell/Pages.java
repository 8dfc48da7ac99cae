package dev.keyturn.ui.shell;

import dev.keyturn.ghost.GhostScan;
import dev.keyturn.ui.activity.ActivityController;
import dev.keyturn.ui.authorities.AuthoritiesController;
import dev.keyturn.ui.expiry.ExpiryController;
import dev.keyturn.ui.inventory.InventoryModel;
import dev.keyturn.ui.join.JoinController;
import dev.keyturn.ui.nodes.NodesView;
import dev.keyturn.ui.overview.OverviewView;
import dev.keyturn.ui.rotations.RotationsController;
import dev.keyturn.ui.schedules.SchedulesView;
import dev.keyturn.ui.services.ServicesController;
import dev.keyturn.ui.session.Page;
import dev.keyturn.ui.session.PageView;
import dev.keyturn.ui.session.ViewContext;
import dev.keyturn.ui.session.WindowPasses;
import dev.keyturn.ui.settings.SettingsController;
import dev.keyturn.ui.tokens.TokensController;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import javafx.scene.Parent;
import org.jspecify.annotations.Nullable;

/** Holds the views' controllers. Each is made when it is first wanted, so that the window opens sooner. */
final class Pages {
    final InventoryModel inventory;

    /** This controller is made at once, since it listens for the open join tokens. */
    final JoinController join;

    private final WindowPasses passes;
    private final ViewContext desk;
    private final boolean demo;
    private final Map<Page, PageView> made = new EnumMap<>(Page.class);

    private @Nullable Parent welcome;

    Pages(ViewContext desk, boolean demo) {
        this.desk = desk;
        this.demo = demo;
        this.inventory = new InventoryModel(desk.session());
        this.join = new JoinController(desk);
        this.passes = new WindowPasses(desk.session());
    }

    PageView view(Page page) {
        return made.computeIfAbsent(page, this::make);
    }

    Parent welcome() {
        if (welcome == null) {
            welcome = Welcome.of(desk);
        }
        return welcome;
    }

    TokensController tokens() {
        return (TokensController) view(Page.TOKENS);
    }

    /** Ends what runs in the background for the views. */
    void close() {
        inventory.cancel();
        join.close();
        passes.close();
    }

    private PageView make(Page page) {
        return switch (page) {
            case OVERVIEW -> new OverviewView(desk, inventory);
            case NODES -> new NodesView(desk, inventory);
            case TOKENS -> new TokensController(desk);
            case ROTATIONS -> new RotationsController(desk);
            // The simulated agents sync every two seconds.
            case SERVICES -> new ServicesController(desk, demo ? Duration.ofSeconds(3) : GhostScan.SETTLE);
            case AUTHORITIES -> new AuthoritiesController(desk, inventory);
            case EXPIRY -> new ExpiryController(desk, inventory);
            case JOIN -> join;
            case SCHEDULES -> new SchedulesView(desk, passes);
            case ACTIVITY -> new ActivityController(desk);
            case SETTINGS -> new SettingsController(desk);
        };
    }
}
