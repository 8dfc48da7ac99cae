package dev.keyturn.cli;

import static java.util.stream.Collectors.toSet;

import dev.keyturn.base.Json;
import dev.keyturn.base.Release;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.common.Subcommand;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

@Command(name = "manual", description = "Print the manual page: keyturn manual | man -l -")
final class ManualCommand extends Subcommand {
    private static final String CLOSING = """
            .SH EXIT STATUS
            .TP
            0
            Done.
            .TP
            1
            Failed or refused.
            .TP
            2
            Wrong usage, or no readable input.
            .TP
            3
            Needs attention: a blocker, a pause, a ghost, a critical finding, or something not checked.
            .SH ENVIRONMENT
            .TP
            .B KEYTURN_HOME
            The folder of the encrypted preferences and the log; by default ~/.config/keyturn.
            .TP
            .B KEYTURN_PASSPHRASE_FILE
            A file with the passphrase of the preferences.
            .TP
            .B KEYTURN_PASSPHRASE_COMMAND
            A command that prints that passphrase, where no file is named.
            .SH SEE ALSO
            The tutorial and the guide to each job, in /usr/share/doc/keyturn.
            """;

    @Override
    public int run(CommandContext cli) {
        CommandSpec root = Commands.all().getCommandSpec();
        List<OptionSpec> common =
                new CommandLine(new ManualCommand()).getCommandSpec().options();
        Set<String> everywhere = common.stream().map(OptionSpec::longestName).collect(toSet());
        StringBuilder page = new StringBuilder(".TH KEYTURN 1 \"\" \"keyturn " + Release.version() + "\"\n")
                .append(
                        ".nh\n.ad l\n.SH NAME\nkeyturn \\- rotate Consul ACL tokens, and keep Consul's and CockroachDB's certificates fresh\n")
                .append(".SH SYNOPSIS\n.B keyturn\n[\\fICOMMAND\\fR] [\\fIOPTION\\fR]...\n.SH DESCRIPTION\n")
                .append(text(root.usageMessage().description()))
                .append(".PP\nA file F may be \\- for standard input. A duration D is written as 90s, 1h30m or 7d.\n")
                .append(".SH OPTIONS OF EVERY COMMAND\n");
        common.forEach(option -> page.append(item(option)));
        page.append(".SH COMMANDS\n");
        leaves(root).forEach(command -> {
            page.append(".SS ")
                    .append(text(command.qualifiedName()))
                    .append(text(command.usageMessage().description()));
            Stream.<ArgSpec>concat(
                            command.positionalParameters().stream(),
                            command.options().stream()
                                    .filter(option -> !option.usageHelp()
                                            && !option.versionHelp()
                                            && !everywhere.contains(option.longestName())))
                    .filter(argument -> !argument.hidden())
                    .forEach(argument -> page.append(item(argument)));
        });
        page.append(CLOSING);
        return cli.answer(
                json,
                new Json().put("page", page.toString()),
                () -> cli.terminal.out().print(page));
    }

    private static Stream<CommandSpec> leaves(CommandSpec command) {
        return command.subcommands().isEmpty()
                ? Stream.of(command)
                : command.subcommands().values().stream().flatMap(each -> leaves(each.getCommandSpec()));
    }

    private static String item(ArgSpec argument) {
        String label = argument instanceof OptionSpec option
                ? option.longestName()
                        + (option.arity().max() == 0 ? "" : " " + option.paramLabel())
                        + (option.required() ? " (required)" : "")
                : argument.paramLabel() + (argument.isMultiValue() ? "..." : "");
        return ".TP\n\\fB" + text(label) + "\\fR" + text(argument.description());
    }

    /** Returns one line of roff that no dot or backslash in it can turn into a request. */
    private static String text(String... lines) {
        return "\\&"
                + String.join(" ", lines)
                        .replace("%n", " ")
                        .replace("%%", "%")
                        .replace("\\", "\\e")
                        .replace("-", "\\-")
                        .replace("'", "\\(aq")
                + "\n";
    }
}
