package dev.keyturn.cli.common;

import static java.util.Objects.requireNonNullElse;

import dev.keyturn.app.Workspace;
import dev.keyturn.app.wiring.Wiring;
import dev.keyturn.base.BadInputException;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Secret;
import dev.keyturn.procedure.model.OpenAction;
import dev.keyturn.procedure.model.State;
import dev.keyturn.procedure.model.Status;
import dev.keyturn.store.Author;
import dev.keyturn.token.journal.Rotation;
import dev.keyturn.token.rotation.InterruptedTrials;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options and manners that every command has. */
public abstract class Subcommand {
    @Option(names = "--cluster", paramLabel = "NAME", description = "The cluster, where there are several.")
    public @Nullable String clusterName;

    @Option(names = "--json", description = "Print one JSON object.")
    public boolean json;

    @Option(names = "--yes", description = "Do not ask. This accepts no blocker and confirms no holder.")
    public boolean yes;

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

    @Option(
            names = "--ticket",
            paramLabel = "TEXT",
            description = "Recorded with whatever this changes, for the report.")
    public String ticket = "";

    private @Nullable Workspace opened;

    /** Returns the exit status. */
    public abstract int run(CommandContext cli);

    /** Returns whether it may write to its cluster. Such a command first restores a token that was left deleted on trial there. */
    public boolean mayChangeCluster() {
        return false;
    }

    public final Wiring wiring(CommandContext cli) {
        if (timeout != null && (timeout.toMillis() < 1 || timeout.toDays() >= 1)) {
            throw new BadInputException(
                    "--timeout must be at least 1ms and under a day", "every network call needs a bound");
        }
        return timeout == null ? cli.wiring : cli.wiring.withTimeout(timeout);
    }

    /** Returns the limit of a command that --timeout bounds as a whole. */
    public final Duration wholeTimeout(Duration usual) {
        if (timeout != null && timeout.toMillis() < 1) {
            throw new BadInputException("--timeout must be at least 1ms", "it bounds the whole command");
        }
        return requireNonNullElse(timeout, usual);
    }

    public final Workspace open(CommandContext cli) {
        Author.requireTicket(ticket);
        Workspace workspace = Workspace.open(wiring(cli), passphrase(cli));
        workspace.actUnder(ticket);
        opened = workspace;
        workspace.onWarning(cli.terminal::warn);
        return workspace;
    }

    public final Secret passphrase(CommandContext cli) {
        Optional<String> file = Optional.ofNullable(passphraseFile).or(cli.wiring::passphraseFile);
        if (file.isPresent()) {
            return cli.terminal.readPassphrase(file.get());
        }
        Optional<Supplier<Secret>> command = cli.wiring.passphraseCommand();
        if (command.isPresent()) {
            return command.get().get();
        }
        String otherwise = "set KEYTURN_PASSPHRASE_FILE or KEYTURN_PASSPHRASE_COMMAND, or pass --passphrase-file F";
        return cli.wiring.folder().hasPreferences()
                ? askSecret(cli, "Passphrase: ", otherwise)
                : askNewPassphrase(cli, "Choose a passphrase for Keyturn's preferences: ", otherwise);
    }

    /** Returns the chosen Consul cluster's name, after mentioning its unfinished rotations. */
    public final String cluster(CommandContext cli, Workspace workspace) {
        return mentioning(
                cli,
                workspace,
                workspace.clusters().directory().chooseConsul(clusterName).name());
    }

    /** Does the same for a command that takes a cluster of either kind. */
    public final String anyCluster(CommandContext cli, Workspace workspace) {
        return mentioning(cli, workspace, workspace.clusters().choose(clusterName));
    }

    /** Does the same, but returns null before any cluster has been added. */
    public final @Nullable String clusterIfAny(CommandContext cli, Workspace workspace) {
        return clusterName == null && workspace.clusters().names().isEmpty() ? null : anyCluster(cli, workspace);
    }

    /** A failure is told and no more, since this command may be the one that mends it. */
    public static void restoreInterruptedTrials(CommandContext cli, Workspace workspace, String cluster) {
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

    private String mentioning(CommandContext cli, Workspace workspace, String name) {
        if (mayChangeCluster()) {
            restoreInterruptedTrials(cli, workspace, name);
        }
        mentionUnfinished(cli, workspace, rotation -> rotation.cluster().equals(name));

        return name;
    }

    /** Returns whether --cluster names this cluster, or was not given. */
    public final boolean covers(@Nullable String cluster) {
        return clusterName == null || clusterName.equals(cluster);
    }

    public final void confirm(CommandContext cli, String question) {
        if (!agrees(cli, question)) {
            throw new KeyturnException(ErrorCode.DECLINED, "nothing was changed", "");
        }
    }

    public final boolean agrees(CommandContext cli, String question) {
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

    public static void mentionUnfinished(CommandContext cli, Workspace workspace, Predicate<Status> relevant) {
        for (Status status :
                workspace.procedures().unfinished().stream().filter(relevant).toList()) {
            String which = "unfinished " + status.name() + " on " + status.cluster();
            if (workspace.procedures().isDriven(status)) {
                cli.terminal.tell("keyturn: " + which + " is running in another Keyturn");
            } else if (status.state() == State.WAITING) {
                cli.terminal.tell("keyturn: " + which + " is " + status.standing(false));
            } else {
                cli.terminal.complain(
                        which
                                + (status.pause() == null ? " was interrupted" : " is paused")
                                + (status.isExposed()
                                        ? ", and the " + (status.journal().reverse() ? "new" : "old")
                                                + " token may be gone"
                                        : ""),
                        OpenAction.resume(status.id()).asCommand()
                                + (status.canBeRolledBack(cli.wiring.clock().instant())
                                        ? ", or "
                                                + OpenAction.rollBack(status.id())
                                                        .asCommand()
                                        : ""));
            }
        }
    }

    /** Tells what was not checked, each reason once, and returns the exit status for that. */
    public static int mentionUnchecked(CommandContext cli, List<NotChecked> unchecked) {
        NotChecked.grouped(unchecked)
                .forEach(each -> cli.terminal.tell("keyturn: not checked: " + each.source() + ": " + each.message()));
        return unchecked.isEmpty() ? CommandContext.DONE : CommandContext.ATTENTION;
    }

    public static Secret askSecret(CommandContext cli, String question, String otherwise) {
        Secret typed =
                cli.terminal.prompt().map(prompt -> prompt.secret(question)).orElse(null);
        if (typed == null) {
            throw new BadInputException("nobody could be asked \"" + question.replace(": ", "") + "\"", otherwise);
        }
        return typed;
    }

    public static Secret askNewPassphrase(CommandContext cli, String question, String otherwise) {
        Secret first = askSecret(cli, question, otherwise);
        if (first.reveal().length() < Wiring.ADVISED_PASSPHRASE_LENGTH) {
            cli.terminal.warn("a passphrase this short can be guessed by whoever gets the file");
        }
        if (!first.equals(askSecret(cli, "Once more: ", otherwise))) {
            throw new BadInputException("the two passphrases differ", "nothing was changed; try again");
        }
        return first;
    }

    /** Sends what the command has had to tell, once its work is over. */
    public final void sendNotifications(CommandContext cli) {
        if (opened != null && opened.channels().hasUntried()) {
            opened.channels().send().forEach(each -> cli.terminal.warn(each.source() + ": " + each.message()));
        }
    }
}
