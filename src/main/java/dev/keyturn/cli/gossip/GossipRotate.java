package dev.keyturn.cli.gossip;

import dev.keyturn.app.Workspace;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.procedure.PlanCommand;
import dev.keyturn.cluster.saved.NodePattern;
import dev.keyturn.gossip.GossipRequest;
import dev.keyturn.procedure.model.Resumption;
import dev.keyturn.token.holder.Holder;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "rotate",
        description =
                "Replace the gossip key in every datacenter and in the agents' configuration, with no restart. The key is never printed.")
public final class GossipRotate extends PlanCommand {
    @Option(
            names = "--to",
            paramLabel = "HOLDER",
            description = "A file, an entry of a store or a command that gets the new key too.")
    List<Holder> holders = new ArrayList<>();

    @Option(
            names = "--without",
            paramLabel = "NODES",
            description = "Nodes that are down and gone for good. They are locked out.")
    List<String> without = new ArrayList<>();

    @Override
    public int run(CommandContext cli) {
        GossipRequest request = new GossipRequest(
                holders,
                without.stream()
                        .flatMap(list -> NodePattern.parseList(list).stream())
                        .toList(),
                Set.copyOf(accepted));
        Workspace workspace = open(cli);
        return carryOut(
                cli,
                workspace,
                workspace.gossip().plan(cluster(cli, workspace), request),
                "Rotate the gossip key?",
                Resumption.AS_IT_IS);
    }
}
