package dev.keyturn.ui.shell;

import dev.keyturn.ui.common.Texts;
import java.util.Locale;
import org.kordamp.ikonli.feather.Feather;

/** Lists the views, in the sidebar's order. */
enum Page {
    OVERVIEW(Feather.HOME),
    TOKENS(Feather.KEY),
    ROTATIONS(Feather.ROTATE_CW),
    SERVICES(Feather.ACTIVITY),
    AUTHORITIES(Feather.SHIELD),
    EXPIRY(Feather.CALENDAR),
    JOIN(Feather.PLUS_CIRCLE),
    ACTIVITY(Feather.LIST),
    SETTINGS(Feather.SETTINGS);

    @SuppressWarnings("ImmutableEnumChecker") // An icon's constant never changes.
    final Feather icon;

    Page(Feather icon) {
        this.icon = icon;
    }

    String word() {
        return name().toLowerCase(Locale.ROOT);
    }

    String title() {
        return Texts.of("view", this);
    }

    boolean needsCluster() {
        return this == ROTATIONS || this == JOIN || isConsulOnly();
    }

    boolean isConsulOnly() {
        return this == TOKENS || this == SERVICES;
    }
}
