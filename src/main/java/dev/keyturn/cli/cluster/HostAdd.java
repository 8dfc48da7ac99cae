package dev.keyturn.cli.cluster;

import dev.keyturn.app.Workspace;
import dev.keyturn.base.BadInputException;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.common.Subcommand;
import dev.keyturn.cluster.route.HostRule;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "add",
        description =
                "Say how some nodes' machines are reached. It replaces the entry for the same NODES, and connects to nothing.")
public final class HostAdd extends Subcommand {
    @Parameters(paramLabel = "NODES", description = "A comma list of names or globs, each NAME or DC/NAME.")
    private String nodes = "";

    @Option(names = "--local", description = "The agents run on this workstation.")
    private boolean local;

    @Option(
            names = "--ssh",
            paramLabel = "DESTINATION",
            description = "As ssh takes it, like ops@{address}. {node} and {address} are filled in, here and below.")
    private @Nullable String ssh;

    @Option(names = "--sudo", description = "Work as root, through 'sudo -n'.")
    private boolean sudo;

    @Option(
            names = "--data-dir",
            paramLabel = "D",
            description = "The agent's data directory. Default: the one that it reports.")
    private String dataDir = "";

    @Option(
            names = "--config-dir",
            paramLabel = "D",
            description =
                    "A folder or file of its configuration. Default: those on its command line, or /etc/consul.d.")
    private List<String> configDirs = new ArrayList<>();

    @Option(
            names = "--search",
            paramLabel = "PATH",
            description = "A folder or file to search for tokens, besides the usual ones.")
    private List<String> search = new ArrayList<>();

    @Option(
            names = "--certs-dir",
            paramLabel = "D",
            description = "A CockroachDB node's certificates. Default: the folder on its command line.")
    private String certsDir = "";

    @Option(
            names = "--api",
            paramLabel = "URL",
            description =
                    "The API as the node itself sees it, like https://127.0.0.1:8501. Every connection to the node then goes through its ssh.")
    private String api = "";

    @Option(
            names = "--reload",
            paramLabel = "COMMAND",
            description = "Runs on the node in place of Consul's reload call, or of SIGHUP.")
    private String reload = "";

    @Override
    public int run(CommandContext cli) {
        if (local == (ssh != null)) {
            throw new BadInputException("give one way to the nodes", "either --ssh DESTINATION or --local");
        }
        HostRule rule = HostRule.of(nodes, ssh, sudo, dataDir, configDirs, certsDir)
                .withApi(api)
                .withReload(reload)
                .withSearch(search);
        Workspace workspace = open(cli);
        workspace.hosts().save(anyCluster(cli, workspace), rule, null);
        return cli.answer(
                json,
                HostList.json(rule),
                "Saved " + rule.nodesText() + ": " + rule.access() + ". 'keyturn host check' tries it.");
    }
}
