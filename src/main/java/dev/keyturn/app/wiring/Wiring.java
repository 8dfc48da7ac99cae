package dev.keyturn.app.wiring;

import dev.keyturn.activity.Activity;
import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Secret;
import dev.keyturn.base.Ticker;
import dev.keyturn.base.WriteObserver;
import dev.keyturn.base.file.InputFiles;
import dev.keyturn.cluster.route.HostAccess;
import dev.keyturn.cluster.route.HostRule;
import dev.keyturn.cluster.route.StolenNodes;
import dev.keyturn.cluster.route.UnapprovedCommands;
import dev.keyturn.cluster.saved.Cluster;
import dev.keyturn.host.Hosts;
import dev.keyturn.host.LocalCommand;
import dev.keyturn.host.Workstation;
import dev.keyturn.procedure.Procedure;
import dev.keyturn.store.Sections;
import dev.keyturn.store.Transaction;
import dev.keyturn.store.file.StateFolder;
import dev.keyturn.store.file.WorkFactor;
import dev.keyturn.token.journal.Timeouts;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Holds what a workspace runs on.
 *
 * @param timeout the limit of each network call
 * @param moreProcedures are run by the engine besides those of tokens and certificates
 */
public record Wiring(
        Map<String, String> environment,
        StateFolder folder,
        Clock clock,
        Ticker ticker,
        Duration timeout,
        Timeouts pace,
        WorkFactor work,
        WriteObserver writes,
        List<Procedure<?, ?>> moreProcedures) {
    /** A shorter passphrase is accepted, with a warning. */
    public static final int ADVISED_PASSPHRASE_LENGTH = 12;

    public static Wiring standard(Map<String, String> environment) {
        return new Wiring(
                environment,
                StateFolder.locate(environment),
                Clock.systemUTC(),
                Ticker.SYSTEM,
                Duration.ofSeconds(10),
                Timeouts.STANDARD,
                WorkFactor.STANDARD,
                WriteObserver.logging(),
                List.of());
    }

    public Wiring withTimeout(Duration next) {
        return new Wiring(environment, folder, clock, ticker, next, pace, work, writes, moreProcedures);
    }

    /** Returns the same with another environment and folder, so that the preferences of this one are not touched. */
    public Wiring elsewhere(Map<String, String> variables, StateFolder state, Timeouts waits) {
        return new Wiring(variables, state, clock, ticker, timeout, waits, work, writes, moreProcedures);
    }

    public Workstation workstation() {
        return new Workstation(writes, environment);
    }

    public HostAccess hostAccess(Cluster cluster, List<HostRule> rules, Sections preferences) {
        return new HostAccess(
                rules,
                new Hosts(environment, timeout, cluster.via(), writes),
                preferences.get(UnapprovedCommands.SECTION),
                StolenNodes.of(preferences, cluster.name()));
    }

    /** Returns the passphrase file that the environment names. */
    public Optional<String> passphraseFile() {
        return Optional.ofNullable(environment.get("KEYTURN_PASSPHRASE_FILE")).filter(name -> !name.isBlank());
    }

    /** A file's passphrase is all of it but the line ends at its end. */
    public static Secret passphraseIn(byte[] content, String source) {
        String text = InputFiles.text(content).replaceFirst("[\\r\\n]+\\z", "");
        if (text.isEmpty()) {
            throw new BadInputException("the passphrase in " + source + " is empty", "put the passphrase there");
        }
        return Secret.of(text);
    }

    /** Adds to the activity log in the same write as the change that it tells of. */
    public void log(Transaction draft, @Nullable String cluster, String action, String message) {
        Activity.add(draft, new Activity.Entry(clock.instant(), cluster, action, message, null));
    }

    /** Leaves the environment out, which may hold tokens. */
    @Override
    public String toString() {
        return "Wiring[" + folder + "]";
    }

    /** Returns a way to run the command that the environment names for the passphrase. */
    public Optional<Supplier<Secret>> passphraseCommand() {
        String variable = "KEYTURN_PASSPHRASE_COMMAND";
        return Optional.ofNullable(environment.get(variable))
                .filter(text -> !text.isBlank())
                .map(text -> () -> passphraseIn(
                        workstation()
                                .fetch(LocalCommand.of(text, variable), variable)
                                .utf8(),
                        "the output of " + variable));
    }
}
