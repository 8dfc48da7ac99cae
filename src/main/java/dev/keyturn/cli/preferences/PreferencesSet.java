package dev.keyturn.cli.preferences;

import static java.util.Objects.requireNonNullElse;

import dev.keyturn.app.Workspace;
import dev.keyturn.app.wiring.WindowSettings;
import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Durations;
import dev.keyturn.base.Json;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.common.Subcommand;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "set", description = "Change the window's settings, and show them.")
public final class PreferencesSet extends Subcommand {
    @Option(
            names = "--lock-after",
            paramLabel = "D",
            description = "Lock the window after this long without input; 0s for never.")
    @Nullable
    Duration lockAfter;

    @Option(names = "--theme", paramLabel = "light|dark", description = "The window's theme.")
    @Nullable
    String theme;

    @Override
    public int run(CommandContext cli) {
        if (theme != null && !theme.matches("light|dark")) {
            throw new BadInputException("there is no theme '" + theme + "'", "choose light or dark");
        }
        Workspace workspace = open(cli);
        workspace.changeSettings(settings -> settings.withLockAfter(requireNonNullElse(lockAfter, settings.lockAfter()))
                .withDark(theme == null ? settings.dark() : theme.equals("dark")));
        WindowSettings settings = workspace.settings();
        String shownTheme = settings.dark() ? "dark" : "light";
        return cli.answer(
                json,
                new Json()
                        .put("lockAfter", Durations.format(settings.lockAfter()))
                        .put("theme", shownTheme),
                "Lock after: " + (settings.lockAfter().isZero() ? "never" : Durations.format(settings.lockAfter())),
                "Theme:      " + shownTheme);
    }
}
