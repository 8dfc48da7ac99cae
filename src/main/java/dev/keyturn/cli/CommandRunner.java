package dev.keyturn.cli;

import dev.keyturn.app.wiring.Wiring;
import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Durations;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.Json;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.file.LocaleEncoding;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.common.ShutdownSignal;
import dev.keyturn.cli.common.Subcommand;
import dev.keyturn.cli.common.Terminal;
import dev.keyturn.cli.common.WindowLauncher;
import dev.keyturn.token.holder.Holder;
import java.time.Duration;
import java.util.List;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.ParameterException;

/** Parses a command line, runs it, and turns every failure into a message and an exit status. */
public final class CommandRunner {
    private final CommandContext cli;

    public CommandRunner(Wiring wiring, Terminal terminal, ShutdownSignal interruption, WindowLauncher window) {
        this.cli = new CommandContext(wiring, terminal, interruption, window);
    }

    public int run(String... arguments) {
        int status = CommandContext.FAILED;
        try {
            status = execute(arguments);
        } catch (RuntimeException e) {
            status = report(explain(e), cli.terminal, arguments);
        } catch (OutOfMemoryError e) {
            status = report(
                    new KeyturnException(
                            ErrorCode.OUT_OF_MEMORY,
                            "Keyturn ran out of memory",
                            "give it less at once, or a larger heap (KEYTURN_JAVA_OPTIONS=-Xmx4g)"),
                    cli.terminal,
                    arguments);
        } finally {
            cli.terminal.out().flush();
            cli.interruption.finished(status);
        }
        return status;
    }

    private int execute(String[] arguments) {
        if (arguments.length == 0) {
            if (cli.window.open(cli.wiring, cli.interruption.arm())) {
                return CommandContext.DONE;
            }
            throw new KeyturnException(
                    ErrorCode.NO_WINDOW,
                    "no window can be opened here",
                    "it needs a display, GTK 3 and a font (the cause is in "
                            + cli.wiring.folder().log() + "); 'keyturn --help' lists the commands");
        }
        Stream.of(arguments).forEach(LocaleEncoding::requireDecoded);
        CommandLine line = Commands.parserFor(arguments)
                .setExpandAtFiles(false)
                .registerConverter(Duration.class, Durations::parse)
                .registerConverter(Holder.class, Holder::parse)
                .registerConverter(ErrorCode.class, ErrorCode::ofBlocker)
                .setOut(cli.terminal.out())
                .setErr(cli.terminal.err());
        CommandLine.ParseResult parsed = line.parseArgs(arguments);
        if (CommandLine.printHelpIfRequested(parsed)) {
            return CommandContext.DONE;
        }
        List<CommandLine> words = parsed.asCommandLineList();
        CommandLine last = words.get(words.size() - 1);
        if (last.getCommandSpec().userObject() instanceof Subcommand command) {
            int status = command.run(cli);
            command.sendNotifications(cli);
            return status;
        }
        throw new BadInputException(
                "'" + last.getCommandSpec().qualifiedName() + "' needs a command",
                "choose one of " + String.join(", ", last.getSubcommands().keySet()));
    }

    /** Prints a failure as these arguments ask for it, and returns its exit status. */
    public static int report(KeyturnException failure, Terminal terminal, String... arguments) {
        String message = failure.getMessage();
        terminal.complain(message, failure.hint(), failure.code());
        if (List.of(arguments).contains("--json")) {
            Json error = new Json()
                    .put("code", failure.code())
                    .put("message", message)
                    .put("hint", failure.hint());
            new Json().put("error", error).printTo(terminal);
        }
        terminal.out().flush();
        return failure instanceof BadInputException ? CommandContext.USAGE : CommandContext.FAILED;
    }

    private KeyturnException explain(RuntimeException thrown) {
        Logger log = Logger.getLogger(CommandRunner.class.getName());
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
                ErrorCode.INTERNAL_ERROR,
                "Keyturn had an internal error",
                "the details are in " + cli.wiring.folder().log());
    }
}
