package dev.keyturn.workspace;

import dev.keyturn.preferences.Section;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Holds the window's settings.
 *
 * @param lockAfter how long the window may be idle before it locks; zero for never
 * @param cluster the one that was open last
 */
public record Settings(
        Duration lockAfter, boolean dark, @Nullable String cluster) {
    public static final Section<Settings> SECTION =
            new Section<>("settings", Settings.class, new Settings(Duration.ofMinutes(15), false, null));

    public Settings withLockAfter(Duration next) {
        return new Settings(next, dark, cluster);
    }

    public Settings withDark(boolean next) {
        return new Settings(lockAfter, next, cluster);
    }

    public Settings withCluster(String next) {
        return new Settings(lockAfter, dark, next);
    }
}
