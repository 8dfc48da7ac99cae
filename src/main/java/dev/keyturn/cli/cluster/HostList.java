package dev.keyturn.cli.cluster;

import static java.util.Objects.requireNonNullElse;

import dev.keyturn.app.Workspace;
import dev.keyturn.base.Json;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.common.Subcommand;
import dev.keyturn.cli.common.TextTable;
import dev.keyturn.cluster.route.HostRule;
import java.util.List;
import picocli.CommandLine.Command;

@Command(name = "list", description = "Show how nodes' machines are reached.")
public final class HostList extends Subcommand {
    @Override
    public int run(CommandContext cli) {
        Workspace workspace = open(cli);
        List<HostRule> rules = workspace.hosts().rules(anyCluster(cli, workspace));
        TextTable table = new TextTable("NODES", "ACCESS", "DATA DIRECTORY", "CONFIGURATION", "ALSO SEARCHED");
        rules.forEach(rule -> table.row(
                rule.nodesText(),
                rule.access(),
                requireNonNullElse(rule.dataDir(), requireNonNullElse(rule.certsDir(), "")),
                String.join(", ", rule.configDirs()),
                String.join(", ", rule.search())));
        Json object = new Json().put("hosts", rules.stream().map(HostList::json).toList());
        return cli.answer(json, object, table, "No host access. Add some: keyturn host add NODES --ssh DESTINATION");
    }

    static Json json(HostRule rule) {
        return new Json()
                .put("nodes", rule.nodesText())
                .put("local", rule.ssh() == null)
                .put("ssh", rule.ssh())
                .put("sudo", rule.sudo())
                .put("api", rule.api())
                .put("reload", rule.reload())
                .put("dataDir", rule.dataDir())
                .put("configDirs", rule.configDirs())
                .put("search", rule.search())
                .put("certsDir", rule.certsDir());
    }
}
