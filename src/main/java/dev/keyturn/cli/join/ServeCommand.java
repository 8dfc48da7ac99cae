package dev.keyturn.cli.join;

import dev.keyturn.app.Workspace;
import dev.keyturn.app.certificates.Joins;
import dev.keyturn.base.Cancellation;
import dev.keyturn.base.Json;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.common.Subcommand;
import dev.keyturn.join.listener.JoinListener;
import dev.keyturn.net.Endpoint;
import dev.keyturn.net.message.MessageServer;
import dev.keyturn.net.message.RejectionException;
import java.time.Duration;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "serve",
        description =
                "Listen for nodes that join or renew, until stopped. It sees join tokens that are made or revoked meanwhile.")
public final class ServeCommand extends Subcommand {
    @Option(
            names = "--listen",
            paramLabel = "HOST:PORT",
            required = true,
            description = "With no host, every address of this machine.")
    private String listen = "";

    @Override
    public int run(CommandContext cli) {
        Endpoint address = Endpoint.hostAndPort(listen);
        Workspace workspace = open(cli);
        if (clusterName != null) {
            anyCluster(cli, workspace);
        }
        Joins joins = workspace.joins();
        Cancellation stop = cli.interruption.arm();
        try (MessageServer listener =
                joins.listen(address, this::covers, visit -> cli.terminal.tell(describe(visit)))) {
            cli.terminal.tell("Listening on " + address.authority() + ".");
            if (json) {
                new Json()
                        .put("listen", address.authority())
                        .put("pin", joins.tokens().pin())
                        .printTo(cli.terminal);
                cli.terminal.out().flush();
            }
            while (!Cancellation.never().waitUntil(Duration.ofSeconds(1), stop::isCancelled)) {
                // This throws once the preferences no longer open, as after a change of passphrase.
                joins.tokens().records();
            }
        }
        return CommandContext.DONE;
    }

    private static String describe(JoinListener.Visit visit) {
        KeyturnException failure = visit.failure();
        return PlainText.time(visit.time()) + " " + visit.from()
                + (visit.id().isEmpty() ? "" : " with token " + visit.id())
                + (failure == null
                        ? " was given its files"
                        : failure instanceof RejectionException
                                ? " was refused: " + failure.getMessage()
                                : " got nothing: " + failure.messageAndHint());
    }

    @Override
    public boolean mayChangeCluster() {
        return true;
    }
}
