package dev.keyturn.cli.schedule;

import static java.util.Objects.requireNonNull;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.PlainText;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.common.Subcommand;
import dev.keyturn.notify.Channel;
import java.security.cert.X509Certificate;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "add",
        description =
                "Have notifications sent to a webhook or a command. It takes the place of a channel of that name.")
public final class NotifyAdd extends Subcommand {
    @Parameters(paramLabel = "NAME", description = "Your name for it.")
    String name = "";

    @Option(
            names = "--webhook-file",
            paramLabel = "F",
            description = "A file with the webhook's address, which is a secret; - for standard input.")
    @Nullable
    String webhookFile;

    @Option(
            names = "--ca-file",
            paramLabel = "F",
            description = "The CA of the webhook's server. Default: the system's.")
    @Nullable
    String caFile;

    @Option(
            names = "--command",
            paramLabel = "COMMAND",
            description = "Gets each notification as JSON on standard input.")
    @Nullable
    String command;

    @Override
    public int run(CommandContext cli) {
        if ((webhookFile == null) == (command == null) || (command != null && caFile != null)) {
            throw new BadInputException(
                    "give one way to tell people",
                    "--webhook-file F, with --ca-file if its server needs one; or --command COMMAND");
        }
        List<X509Certificate> authorities =
                caFile == null ? List.of() : cli.terminal.readCertificates(caFile, List.of());
        Channel channel = command != null
                ? Channel.command(name, command)
                : Channel.webhook(name, cli.terminal.readPassword(requireNonNull(webhookFile)), authorities);
        open(cli).channels().save(channel);
        return cli.answer(
                json,
                NotifyList.json(channel),
                "Saved " + channel.name() + ". To try it: keyturn notify test " + PlainText.shellWord(channel.name()));
    }
}
