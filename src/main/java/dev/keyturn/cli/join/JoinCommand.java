package dev.keyturn.cli.join;

import dev.keyturn.base.Json;
import dev.keyturn.base.file.OutputFolder;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.common.Subcommand;
import dev.keyturn.join.node.JoinBundle;
import dev.keyturn.join.node.JoinClient;
import dev.keyturn.join.node.NodeFolder;
import dev.keyturn.join.token.JoinToken;
import java.time.Duration;
import java.util.function.Supplier;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "join",
        description =
                "On a new node: turn a join token into the folder that its server starts from. Run it as the server's user.")
public final class JoinCommand extends Subcommand {
    @Option(
            names = "--token-file",
            paramLabel = "F",
            required = true,
            description = "Holds the join token; - for standard input.")
    private String tokenFile = "";

    @Option(
            names = "--dir",
            paramLabel = "D",
            required = true,
            description = "CockroachDB's --certs-dir, or Consul's -config-dir.")
    private String folder = "";

    @Option(
            names = "--if-needed",
            description = "Do nothing if the folder's certificates are valid. The token is then not read.")
    private boolean ifNeeded;

    @Override
    public int run(CommandContext cli) {
        OutputFolder output = OutputFolder.at(folder);
        Duration limit = wholeTimeout(Duration.ofMinutes(1));
        JoinClient client = new JoinClient(
                new NodeFolder(output), cli.wiring.clock(), limit, cli.interruption.cancellation(), cli.terminal::tell);
        Supplier<JoinToken> source = () -> {
            JoinToken token = cli.terminal.parse(tokenFile, JoinToken::parse);
            // The signal is armed only now, since it could not end the wait for standard input.
            cli.interruption.arm();
            return token;
        };
        String start = client.join(source, ifNeeded).map(JoinBundle::start).orElse(null);
        Json result = new Json()
                .put("dir", output.toString())
                .put("changed", start != null)
                .put("start", start);
        return start != null
                ? cli.answer(json, result, "Wrote " + output + ". Start the node with:", start)
                : cli.answer(json, result, output + " has valid certificates already.");
    }
}
