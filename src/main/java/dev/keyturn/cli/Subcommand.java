package dev.keyturn.cli;

import static java.util.Objects.requireNonNullElse;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Secret;
import dev.keyturn.base.Unchecked;
import dev.keyturn.engine.Action;
import dev.keyturn.engine.Status;
import dev.keyturn.rotation.InterruptedTrials;
import dev.keyturn.rotation.Rotation;
import dev.keyturn.workspace.Wiring;
import dev.keyturn.workspace.Workspace;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options and manners that every command has. */
abstract class Subcommand {
    @Option(names = "--cluster", paramLabel = "NAME", description = "The cluster, where there are several.")
    @Nullable
    String clusterName;

    @Option(names = "--json", description = "Print one JSON object.")
    boolean json;

    @Option(names = "--yes", description = "Do not ask. This accepts no blocker and confirms no holder.")
    boolean yes;

    @Option(
            names = "--passphrase-file",
            paramLabel = "F",
            description = "Unlocks the preferences (or set KEYTURN_PASSPHRASE_FILE).")
    @Nullable
    String passphraseFile;

    @Option(
            names = "--timeout",
            paramLabel = "D",
            description = "Bounds each network call (default 10s), and the whole of join (1m) and of init (10m).")
    @Nullable
    Duration timeout;

    /** Returns the exit status. */
    abstract int run(Cli cli);

    /** Whether it may write to its cluster. Such a command first restores a token that was left deleted on trial there. */
    boolean mayChangeCluster() {
        return false;
    }

    final Wiring wiring(Cli cli) {
        if (timeout != null && (timeout.toMillis() < 1 || timeout.toDays() >= 1)) {
            throw new BadInputException(
                    "--timeout must be at least 1ms and under a day", "every network call needs a bound");
        }
        return timeout == null ? cli.wiring : cli.wiring.withTimeout(timeout);
    }

    /** For a command that --timeout bounds as a whole. */
    final Duration wholeTimeout(Duration usual) {
        if (timeout != null && timeout.toMillis() < 1) {
            throw new BadInputException("--timeout must be at least 1ms", "it bounds the whole command");
        }
        return requireNonNullElse(timeout, usual);
    }

    final Workspace open(Cli cli) {
        Wiring wiring = wiring(cli);
        Workspace workspace = Workspace.open(wiring, passphrase(cli));
        workspace.onWarning(text -> cli.terminal.tell("keyturn: warning: " + text));
        return workspace;
    }

    final Secret passphrase(Cli cli) {
        Optional<String> file = Optional.ofNullable(passphraseFile).or(cli.wiring::passphraseFile);
        if (file.isPresent()) {
            return Wiring.passphraseIn(cli.terminal.read(file.get()), Terminal.nameOf(file.get()));
        }
        String otherwise = "set KEYTURN_PASSPHRASE_FILE, or pass --passphrase-file F";
        return cli.wiring.folder().hasPreferences()
                ? askSecret(cli, "Passphrase: ", otherwise)
                : askNewPassphrase(cli, "Choose a passphrase for Keyturn's preferences: ", otherwise);
    }

    /** The chosen Consul cluster's name, after mentioning its unfinished rotations. */
    final String cluster(Cli cli, Workspace workspace) {
        return mentioning(
                cli,
                workspace,
                workspace.clusters().directory().chooseConsul(clusterName).name());
    }

    /** The same, for a command that takes a cluster of either kind. */
    final String anyCluster(Cli cli, Workspace workspace) {
        return mentioning(cli, workspace, workspace.clusters().choose(clusterName));
    }

    /** For a command that also works before any cluster has been added. */
    final @Nullable String clusterIfAny(Cli cli, Workspace workspace) {
        return clusterName == null && workspace.clusters().names().isEmpty() ? null : anyCluster(cli, workspace);
    }

    /** A failure is told and no more, since this command may be the one that mends it. */
    static void restoreInterruptedTrials(Cli cli, Workspace workspace, String cluster) {
        InterruptedTrials trials = workspace.rotations().interruptedTrials();
        for (Rotation rotation : trials.all()) {
            if (rotation.cluster().equals(cluster)) {
                String which = "keyturn: the trial of rotation " + rotation.leadId() + " was interrupted; ";
                try {
                    cli.terminal.tell(which + trials.restore(rotation));
                } catch (KeyturnException e) {
                    cli.terminal.tell(
                            which + "restoring " + rotation.outgoing().words() + " failed: " + e.getMessage());
                }
            }
        }
    }

    private String mentioning(Cli cli, Workspace workspace, String name) {
        if (mayChangeCluster()) {
            restoreInterruptedTrials(cli, workspace, name);
        }
        mentionUnfinished(cli, workspace, rotation -> rotation.cluster().equals(name));

        return name;
    }

    /** For commands that cover every cluster unless one is named. */
    final boolean covers(@Nullable String cluster) {
        return clusterName == null || clusterName.equals(cluster);
    }

    final void confirm(Cli cli, String question) {
        if (!agrees(cli, question)) {
            throw new KeyturnException(ErrorCode.DECLINED, "nothing was changed", "");
        }
    }

    final boolean agrees(Cli cli, String question) {
        if (yes) {
            return true;
        }
        String answer = cli.terminal
                .prompt()
                .orElseThrow(() -> new BadInputException(
                        "nothing was changed: there is no terminal to ask at", "pass --yes to go ahead"))
                .line(PlainText.line(question) + " [y/N] ");
        return answer != null && answer.strip().matches("(?i)y(es)?");
    }

    static void mentionUnfinished(Cli cli, Workspace workspace, Predicate<Status> relevant) {
        for (Status status :
                workspace.procedures().unfinished().stream().filter(relevant).toList()) {
            String which = "unfinished " + status.name() + " on " + status.cluster();
            if (workspace.procedures().isDriven(status)) {
                cli.terminal.tell("keyturn: " + which + " is running in another Keyturn");
            } else {
                cli.terminal.complain(
                        which
                                + (status.pause() == null ? " was interrupted" : " is paused")
                                + (status.isExposed()
                                        ? ", and the " + (status.journal().reverse() ? "new" : "old")
                                                + " token may be gone"
                                        : ""),
                        Action.resume(status.id()).asCommand()
                                + (status.canBeRolledBack(cli.wiring.clock().instant())
                                        ? ", or " + Action.rollBack(status.id()).asCommand()
                                        : ""));
            }
        }
    }

    /** Tells what was not checked, each reason once, and returns the exit status for that. */
    static int mentionUnchecked(Cli cli, List<Unchecked> unchecked) {
        Unchecked.grouped(unchecked)
                .forEach(each -> cli.terminal.tell("keyturn: not checked: " + each.source() + ": " + each.message()));
        return unchecked.isEmpty() ? Cli.DONE : Cli.ATTENTION;
    }

    static Secret askSecret(Cli cli, String question, String otherwise) {
        Secret typed =
                cli.terminal.prompt().map(prompt -> prompt.secret(question)).orElse(null);
        if (typed == null) {
            throw new BadInputException("nobody could be asked \"" + question.replace(": ", "") + "\"", otherwise);
        }
        return typed;
    }

    static Secret askNewPassphrase(Cli cli, String question, String otherwise) {
        Secret first = askSecret(cli, question, otherwise);
        if (first.reveal().length() < Wiring.ADVISED_PASSPHRASE_LENGTH) {
            cli.terminal.tell("keyturn: warning: a passphrase this short can be guessed by whoever gets the file");
        }
        if (!first.equals(askSecret(cli, "Once more: ", otherwise))) {
            throw new BadInputException("the two passphrases differ", "nothing was changed; try again");
        }
        return first;
    }
}
