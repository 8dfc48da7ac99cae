package dev.keyturn.store.file;

import dev.keyturn.base.file.InputFiles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Where Keyturn keeps its files. */
public record StateFolder(Path path) {
    /** Returns {@code KEYTURN_HOME}, or the platform's configuration folder. */
    public static StateFolder locate(Map<String, String> environment, String osName, Path userHome) {
        String chosen = environment.getOrDefault("KEYTURN_HOME", "");
        if (!chosen.isBlank()) {
            return new StateFolder(InputFiles.path(chosen).toAbsolutePath());
        }
        if (osName.startsWith("Mac")) {
            return new StateFolder(userHome.resolve("Library/Application Support/Keyturn"));
        }
        boolean windows = osName.startsWith("Windows");
        Path base = InputFiles.path(environment.getOrDefault(windows ? "APPDATA" : "XDG_CONFIG_HOME", ""));
        if (!base.isAbsolute()) {
            base = userHome.resolve(windows ? "AppData/Roaming" : ".config");
        }
        return new StateFolder(base.resolve(windows ? "Keyturn" : "keyturn"));
    }

    public static StateFolder locate(Map<String, String> environment) {
        String home = environment.getOrDefault("HOME", "");
        return locate(
                environment,
                System.getProperty("os.name"),
                Path.of(home.isEmpty() ? System.getProperty("user.home") : home));
    }

    public Path preferences() {
        return path.resolve("preferences.keyturn");
    }

    public Path database() {
        return path.resolve("preferences.db");
    }

    public Path spare() {
        return path.resolve("preferences.keyturn.spare");
    }

    public Path log() {
        return path.resolve("keyturn.log");
    }

    public Path window() {
        return path.resolve("window.properties");
    }

    public Path lockFile(String name) {
        return path.resolve("locks").resolve(name + ".lock");
    }

    /** Returns the header, the database and its spare. */
    public List<Path> preferencesFiles() {
        return List.of(preferences(), database(), spare());
    }

    /** Any one file counts: new preferences are never made over what may be the last copy. */
    public boolean hasPreferences() {
        return !preferencesFiles().stream().allMatch(Files::notExists);
    }
}
