package dev.keyturn.app.wiring;

import dev.keyturn.store.Section;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Holds the window's settings.
 *
 * @param lockAfter how long the window may be idle before it locks; zero for never
 * @param cluster the one that was open last
 */
public record WindowSettings(
        Duration lockAfter, boolean dark, @Nullable String cluster) {
    public static final Section<WindowSettings> SECTION =
            new Section<>("settings", WindowSettings.class, new WindowSettings(Duration.ofMinutes(15), false, null));

    public WindowSettings withLockAfter(Duration next) {
        return new WindowSettings(next, dark, cluster);
    }

    public WindowSettings withDark(boolean next) {
        return new WindowSettings(lockAfter, next, cluster);
    }

    public WindowSettings withCluster(String next) {
        return new WindowSettings(lockAfter, dark, next);
    }
}
