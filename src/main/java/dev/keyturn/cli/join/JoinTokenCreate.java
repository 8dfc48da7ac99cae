package dev.keyturn.cli.join;

import dev.keyturn.app.Workspace;
import dev.keyturn.base.Cancellation;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.common.SecretOutput;
import dev.keyturn.cli.common.Subcommand;
import dev.keyturn.join.listener.JoinTokens;
import dev.keyturn.join.token.JoinRecord;
import dev.keyturn.join.token.JoinRequest;
import dev.keyturn.net.Endpoint;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "create",
        description =
                "Make a token that admits one node, once. The window or 'keyturn serve' must be listening when it is used.")
public final class JoinTokenCreate extends Subcommand {
    @Option(
            names = "--host",
            paramLabel = "NAME[,NAME]",
            required = true,
            description = "The certificate's DNS names and addresses, the node's own first.")
    private List<String> hosts = new ArrayList<>();

    @Option(
            names = "--node",
            paramLabel = "NAME",
            description = "The Consul node's name. Default: the start of its first DNS name.")
    private String node = "";

    @Option(
            names = "--address",
            paramLabel = "HOST:PORT",
            required = true,
            description = "The listener, as the new node will dial it.")
    private String address = "";

    @Option(names = "--ttl", paramLabel = "D", description = "How long the token lasts. Default 30m.")
    private Duration ttl = JoinRequest.USUAL_TTL;

    @Option(names = "--cert-lifetime", paramLabel = "D", description = "Default 365d, and never beyond the CA.")
    private @Nullable Duration lifetime;

    @Option(
            names = "--join",
            paramLabel = "HOST:PORT,...",
            description = "For CockroachDB's start command. Default: the cluster's nodes.")
    private List<String> peers = new ArrayList<>();

    @Option(
            names = "--server",
            description =
                    "Admit a Consul server, also under a dead one's name. Its certificate opens the whole cluster.")
    private boolean server;

    @Mixin
    private SecretOutput output;

    @Override
    public int run(CommandContext cli) {
        JoinRequest request = JoinRequest.of(hosts, node, address, ttl, lifetime, peers, server);
        output.requireWritable(cli);
        Workspace workspace = open(cli);
        JoinTokens tokens = workspace.joins().tokens();
        JoinTokens.Made made = tokens.create(anyCluster(cli, workspace), request, Cancellation.never());
        JoinRecord token = made.record();
        token.terms().warnings().forEach(warning -> cli.terminal.warn(warning));
        cli.terminal.tell("Join token " + token.id() + " admits " + (server ? "the server " : "") + token.title()
                + " to " + token.cluster() + " until " + PlainText.time(token.expires()) + ".");
        cli.terminal.tell("  here, unless the window is open: keyturn serve --listen "
                + PlainText.shellWord(
                        Endpoint.isLoopback(request.address().host())
                                ? request.address().authority()
                                : ":" + request.address().port()));
        cli.terminal.tell("  on the node: keyturn join --token-file F --dir "
                + token.terms().kind().usualFolder());
        try {
            return output.write(cli, json, made.token().text(), JoinTokenCommand.json(cli, token));
        } catch (KeyturnException e) {
            tokens.revoke(token.id());
            throw e;
        }
    }

    @Override
    public boolean mayChangeCluster() {
        return true;
    }
}
