package dev.keyturn.app.clusters;

import dev.keyturn.app.wiring.Wiring;
import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Cancellation;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.cluster.disk.HostReport;
import dev.keyturn.cluster.disk.NodeState;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.cluster.live.LiveCluster;
import dev.keyturn.cluster.route.HostAccess;
import dev.keyturn.cluster.route.HostRule;
import dev.keyturn.cluster.route.HostRules;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.cluster.route.NodeAddress;
import dev.keyturn.cluster.saved.NodeId;
import dev.keyturn.cluster.saved.NodePattern;
import dev.keyturn.host.SshConfig;
import dev.keyturn.net.Endpoint;
import dev.keyturn.store.Preferences;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Saves, tests and removes the host access of saved clusters. None of it changes anything on a node. */
public record HostSettings(Wiring wiring, Preferences preferences, Clusters clusters) {

    public HostRules saved() {
        return preferences.get(HostRules.SECTION);
    }

    public List<HostRule> rules(String cluster) {
        return saved().of(cluster);
    }

    /** The rule takes the place of one for the same nodes, and of the one that was edited into it. */
    public void save(String cluster, HostRule rule, @Nullable HostRule edited) {
        preferences.update(draft -> {
            Clusters.choose(draft, cluster);
            draft.change(
                    HostRules.SECTION,
                    rules -> (edited == null ? rules : rules.without(cluster, edited.nodes())).with(cluster, rule));
            wiring.log(
                    draft,
                    cluster,
                    "host-added",
                    "Set the host access of " + rule.nodesText() + " to " + rule.access());
        });
    }

    public void remove(String cluster, String nodes) {
        preferences.update(draft -> {
            HostRules before = draft.get(HostRules.SECTION);
            HostRules after = before.without(cluster, NodePattern.parseList(nodes));
            if (after.equals(before)) {
                throw new BadInputException(
                        "no host access was added for '" + nodes + "'",
                        "give the nodes as 'keyturn host list' shows them");
            }
            draft.change(HostRules.SECTION, rules -> after);
            wiring.log(draft, cluster, "host-removed", "Removed the host access of " + nodes);
        });
    }

    public NodeState.Survey survey(String cluster, Cancellation cancellation) {
        try (LiveCluster live = clusters.open(cluster)) {
            return NodeState.survey(live, cancellation);
        }
    }

    public Map<String, NodeAddress> machines(String cluster) {
        try (LiveCluster live = clusters.open(cluster)) {
            return NodeState.machinesOf(live);
        }
    }

    /** Returns the rules that apply to the nodes of these names, each once. */
    public List<HostRule> rulesFor(String cluster, List<String> nodes) {
        List<HostRule> rules = rules(cluster);
        Map<String, NodeAddress> machines = machines(cluster);
        return nodes.stream()
                .flatMap(name -> Stream.ofNullable(machines.get(name)))
                .flatMap(machine -> HostAccess.ruleFor(rules, machine.id()).stream())
                .distinct()
                .toList();
    }
    /** Suggests a way to the nodes that have none: by name if the ssh configuration knows each so, here if all are on loopback, and otherwise by address. */
    public HostRule suggest(String cluster) {
        List<HostRule> rules = rules(cluster);
        Map<String, NodeAddress> open = new TreeMap<>(machines(cluster));
        open.values()
                .removeIf(machine -> HostAccess.ruleFor(rules, machine.id()).isPresent());
        if (open.isEmpty()) {
            throw new BadInputException("every node has host access", "");
        }
        Collection<NodeAddress> machines = open.values();
        List<NodePattern> known = SshConfig.read(wiring.environment()).hosts().stream()
                .map(NodePattern::new)
                .toList();
        boolean byName =
                machines.stream().allMatch(machine -> known.stream().anyMatch(host -> host.matches(machine.id())));
        boolean local = !byName && machines.stream().allMatch(machine -> Endpoint.isLoopback(machine.address()));
        return HostRule.of(
                rules.isEmpty() ? "*" : String.join(",", open.keySet()),
                local ? null : byName ? "{node}" : "{address}",
                !local,
                "",
                List.of(),
                "");
    }

    /** Lists a folder on one of a Consul cluster's nodes. A folder's name ends in a slash. */
    public List<String> browse(String cluster, String node, String folder) {
        try (ConsulCluster live = clusters.connect(cluster, Duration.ZERO)) {
            for (Node member : live.nodes()) {
                if (member.name().equals(node)) {
                    return live.hosts().open(member).list(folder);
                }
            }
            throw new KeyturnException(
                    ErrorCode.UNKNOWN_NODE, node + " is no member of " + cluster, "choose another node");
        }
    }

    /** Tries the saved rules on these nodes or, given none, on all that they cover. */
    public List<HostReport> test(String cluster, List<NodePattern> nodes, Cancellation cancellation) {
        return test(cluster, rules(cluster), nodes, cancellation);
    }

    /** Tries a rule that need not be saved, on every node that it covers. */
    public List<HostReport> test(String cluster, HostRule rule, Cancellation cancellation) {
        return test(cluster, List.of(rule), List.of(), cancellation);
    }

    private List<HostReport> test(
            String cluster, List<HostRule> rules, List<NodePattern> nodes, Cancellation cancellation) {
        Predicate<NodeId> wanted = node -> nodes.isEmpty() || nodes.stream().anyMatch(pattern -> pattern.matches(node));
        try (LiveCluster live = clusters.open(cluster, rules)) {
            return HostReport.test(live, wanted, cancellation);
        }
    }
}
