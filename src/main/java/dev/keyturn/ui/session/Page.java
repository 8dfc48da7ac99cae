package dev.keyturn.ui.session;

import dev.keyturn.ui.common.Texts;
import java.util.Locale;
import org.kordamp.ikonli.feather.Feather;

/** Lists the views, in the sidebar's order. Each has the key of its group's caption, or none. */
public enum Page {
    OVERVIEW(Feather.HOME, ""),
    TOKENS(Feather.KEY, "access"),
    ROTATIONS(Feather.ROTATE_CW, "access"),
    SERVICES(Feather.ACTIVITY, "access"),
    AUTHORITIES(Feather.SHIELD, "certificates"),
    EXPIRY(Feather.CALENDAR, "certificates"),
    NODES(Feather.SERVER, "cluster"),
    JOIN(Feather.PLUS_CIRCLE, "cluster"),
    SCHEDULES(Feather.CLOCK, "records"),
    ACTIVITY(Feather.LIST, "records"),
    SETTINGS(Feather.SETTINGS, "");

    @SuppressWarnings("ImmutableEnumChecker") // An icon's constant never changes.
    public final Feather icon;

    public final String group;

    Page(Feather icon, String group) {
        this.icon = icon;
        this.group = group;
    }

    public String word() {
        return name().toLowerCase(Locale.ROOT);
    }

    public String title() {
        return Texts.of("view", this);
    }

    public boolean needsCluster() {
        return this == ROTATIONS || this == NODES || this == JOIN || this == SCHEDULES || isConsulOnly();
    }

    public boolean isConsulOnly() {
        return this == TOKENS || this == SERVICES;
    }
}
