package dev.keyturn.cli;

import static java.util.Objects.requireNonNullElse;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Durations;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.procedure.Blocker;
import dev.keyturn.tokens.Holder;
import dev.keyturn.workspace.Wiring;
import java.time.Duration;
import java.util.List;
import java.util.logging.Level;
import java.util.logging.Logger;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;

/** Parses a command line, runs it, and turns every failure into a message and an exit status. */
public final class Cli {
    static final int DONE = 0;
    static final int FAILED = 1;
    static final int USAGE = 2;
    static final int ATTENTION = 3;

    final Wiring wiring;
    final Terminal terminal;
    final Interruption interruption;
    final WindowLauncher window;

    @Command(
            name = "keyturn",
            mixinStandardHelpOptions = true,
            versionProvider = Version.class,
            scope = ScopeType.INHERIT,
            description =
                    "Rotates Consul ACL tokens without an outage, watches and renews Consul's and CockroachDB's certificates, and admits new nodes. With no arguments, opens the window.",
            subcommands = {
                DemoCommand.class,
                ClusterGroup.class,
                HostGroup.class,
                StoreGroup.class,
                TokenGroup.class,
                RotationGroup.class,
                GhostsGroup.class,
                CertGroup.class,
                CaGroup.class,
                JoinTokenGroup.class,
                ServeCommand.class,
                JoinCommand.class,
                RenewCommand.class,
                InitTokenCommand.class,
                InitCommand.class,
                ActivityCommand.class,
                PreferencesGroup.class
            })
    static final class Root {}

    @Command(
            name = "cluster",
            description = "Add, test and remove clusters.",
            subcommands = {
                ClusterAdd.class,
                ClusterList.class,
                ClusterCheck.class,
                ClusterUpdate.class,
                ClusterSecret.class,
                ClusterAdopt.class,
                ClusterExportCommand.class,
                ClusterImport.class,
                ClusterApprove.class,
                ClusterRemove.class
            })
    static final class ClusterGroup {}

    @Command(
            name = "host",
            description = "Say how nodes' files and shells are reached.",
            subcommands = {HostAdd.class, HostList.class, HostCheck.class, HostRemove.class})
    static final class HostGroup {}

    @Command(
            name = "store",
            description = "Say how secret stores, such as Vault, are read and written.",
            subcommands = {StoreAdd.class, StoreList.class, StoreRemove.class})
    static final class StoreGroup {}

    @Command(
            name = "ghosts",
            description = "Find and repair services that are frozen in the catalog.",
            subcommands = {GhostsScan.class, GhostsRepair.class})
    static final class GhostsGroup {}

    @Command(
            name = "cert",
            description = "Inspect and renew certificates, and see what expires when.",
            subcommands = {CertInspect.class, CertScan.class, CertRenew.class, CertWatch.class, CertUnwatch.class})
    static final class CertGroup {}

    @Command(
            name = "ca",
            description = "Keep the CAs that Keyturn signs with, and roll one over.",
            subcommands = {
                CaImport.class,
                CaCreate.class,
                CaList.class,
                CaIssue.class,
                CaRotate.class,
                CaBackup.class,
                CaRemove.class
            })
    static final class CaGroup {}

    @Command(
            name = "join-token",
            description = "Admit new nodes.",
            subcommands = {
                JoinTokenCreate.class,
                JoinTokenList.class,
                JoinTokenShow.class,
                JoinTokenRevoke.class,
                JoinTokenScript.class,
                JoinTokenSign.class
            })
    static final class JoinTokenGroup {}

    @Command(
            name = "token",
            description = "List, inspect, rotate and revoke ACL tokens.",
            subcommands = {
                TokenListCommand.class,
                TokenShow.class,
                TokenHolders.class,
                TokenRotate.class,
                TokenRevoke.class,
                TokenMaxAge.class
            })
    static final class TokenGroup {}

    @Command(
            name = "rotation",
            description = "Follow, resume and roll back rotations.",
            subcommands = {
                RotationList.class,
                RotationShow.class,
                RotationResume.class,
                RotationRollback.class,
                RotationSecret.class,
                RotationClients.class,
                RotationForget.class,
                RotationColleagues.class,
                RotationClear.class
            })
    static final class RotationGroup {}

    @Command(
            name = "preferences",
            description = "Look after the encrypted preferences.",
            subcommands = {PreferencesPassphrase.class, PreferencesRestore.class, PreferencesSet.class})
    static final class PreferencesGroup {}

    static final class Version implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {
                "keyturn " + requireNonNullElse(Cli.class.getPackage().getImplementationVersion(), "(unpackaged)")
            };
        }
    }

    public Cli(Wiring wiring, Terminal terminal, Interruption interruption, WindowLauncher window) {
        this.wiring = wiring;
        this.terminal = terminal;
        this.interruption = interruption;
        this.window = window;
    }

    public int run(String... arguments) {
        int status = FAILED;
        try {
            status = execute(arguments);
        } catch (RuntimeException e) {
            status = report(e, List.of(arguments).contains("--json"));
        } finally {
            terminal.out().flush();
            interruption.finished(status);
        }
        return status;
    }

    private int execute(String[] arguments) {
        if (arguments.length == 0) {
            if (window.open(wiring, interruption.arm())) {
                return DONE;
            }
            throw new KeyturnException(
                    "no-window",
                    "no window can be opened here",
                    "it needs a display, GTK 3 and a font (the cause is in "
                            + wiring.folder().log() + "); 'keyturn --help' lists the commands");
        }
        CommandLine line = new CommandLine(new Root())
                .setExpandAtFiles(false)
                .registerConverter(Duration.class, Durations::parse)
                .registerConverter(Holder.class, Holder::parse)
                .registerConverter(Blocker.Code.class, Blocker.Code::named)
                .setOut(terminal.out())
                .setErr(terminal.err());
        CommandLine.ParseResult parsed = line.parseArgs(arguments);
        if (CommandLine.printHelpIfRequested(parsed)) {
            return DONE;
        }
        List<CommandLine> words = parsed.asCommandLineList();
        CommandLine last = words.get(words.size() - 1);
        if (last.getCommandSpec().userObject() instanceof Subcommand command) {
            return command.run(this);
        }
        throw new BadInputException(
                "'" + last.getCommandSpec().qualifiedName() + "' needs a command",
                "choose one of " + String.join(", ", last.getSubcommands().keySet()));
    }

    private int report(RuntimeException thrown, boolean json) {
        KeyturnException failure = explain(thrown);
        String message = failure.getMessage();
        terminal.complain(message, failure.hint());
        if (json) {
            new Json()
                    .put(
                            "error",
                            new Json()
                                    .put("code", failure.code())
                                    .put("message", message)
                                    .put("hint", failure.hint()))
                    .printTo(terminal);
        }
        return failure instanceof BadInputException ? USAGE : FAILED;
    }

    private KeyturnException explain(RuntimeException thrown) {
        Logger log = Logger.getLogger(Cli.class.getName());
        if (thrown instanceof ParameterException usage) {
            return usage.getCause() instanceof KeyturnException cause
                    ? cause
                    : new BadInputException(
                            String.valueOf(usage.getMessage()),
                            "see '" + usage.getCommandLine().getCommandSpec().qualifiedName() + " --help'",
                            usage);
        }
        if (thrown instanceof KeyturnException expected) {
            if (!(expected instanceof BadInputException)) {
                log.log(Level.INFO, "the command failed", expected);
            }
            return expected;
        }
        log.log(Level.SEVERE, "the command met a fault", thrown);
        return new KeyturnException(
                "internal-error",
                "Keyturn met a fault of its own",
                "the details are in " + wiring.folder().log());
    }
}
