package dev.keyturn.token.plan;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.cluster.saved.NodePattern;
import dev.keyturn.consul.acl.TokenWithSecret;
import dev.keyturn.consul.client.ConsulCall;
import dev.keyturn.consul.client.Permission;
import dev.keyturn.net.FanOut;
import dev.keyturn.token.delivery.Places;
import dev.keyturn.token.delivery.PlanFindings;
import dev.keyturn.token.holder.CommandHolder;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.holder.KvHolder;
import dev.keyturn.token.holder.ManualHolder;
import dev.keyturn.token.holder.ProcessHolder;
import dev.keyturn.token.holder.RestartHolder;
import dev.keyturn.token.holder.SecretContent;
import dev.keyturn.token.journal.Delivery;
import dev.keyturn.token.journal.RotationContext;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Turns holders as they were given into single places, and looks at each. Every holder comes this way, whenever it is named. */
public record HolderChecks(RotationContext around) {

    /** Returns one delivery for each place that the holders name, in the order of serving. */
    public List<Delivery> expand(
            List<Holder> holders, TokenWithSecret outgoing, Secret incoming, PlanFindings findings) {
        List<Node> nodes = around.cluster().nodes();
        Set<Delivery> deliveries = new LinkedHashSet<>();
        for (Holder holder :
                holders.stream().sorted(Comparator.comparing(Holder::kind)).toList()) {
            if (Stream.of(outgoing.secret(), incoming, around.cluster().credential())
                    .anyMatch(new SecretContent(holder.toString().getBytes(UTF_8))::holds)) {
                throw new BadInputException(
                        "a " + holder.kind().word() + " holder spells out a token's secret",
                        "leave the secret out; a command gets it on standard input");
            }
            if (holder instanceof ProcessHolder process) {
                throw process.refusal();
            }
            if (holder.isTemplate() && !(holder instanceof CommandHolder) && !(holder instanceof ManualHolder)) {
                throw new BadInputException(
                        holder + " has a field that only a batch fills in", "spell it out, or rotate with --agents");
            }
            if (holder instanceof KvHolder value && !answers(value)) {
                throw new BadInputException(
                        "no datacenter " + value.datacenter() + " answers",
                        "write kv:KEY, or kv@DC:KEY for another datacenter's");
            }
            if (holder instanceof CommandHolder) {
                findings.blockIfUnreviewed(around.preferences(), holder.argument());
            }
            if (holder instanceof RestartHolder) {
                findings.blockIfUnreviewed(around.preferences(), RestartHolder.command(holder.argument()));
            }
            if (holder.nodes().isEmpty()) {
                deliveries.add(Delivery.pending(holder, null));
            }
            for (NodePattern pattern : holder.nodes()) {
                List<Node> matching = ConsulCluster.select(pattern, nodes);
                for (Node node : matching) {
                    try {
                        deliveries.add(Delivery.pending(holder.at(node), node.id()));
                    } catch (KeyturnException e) {
                        findings.blockOnHost(node.name(), e);
                    }
                }
                if (matching.isEmpty()) {
                    findings.block(
                            ErrorCode.UNKNOWN_NODE,
                            "no member of "
                                    + String.join(" or ", around.cluster().datacenters()) + " matches '" + pattern
                                    + "'",
                            nodes.isEmpty()
                                    ? "Keyturn's token may not read any node; give it node:read"
                                    : "the members are " + PlainText.few(nodes, Node::name));
                }
            }
        }
        return List.copyOf(deliveries);
    }

    /** Expands the holders, and looks at each place. */
    List<Delivery> check(List<Holder> holders, TokenWithSecret outgoing, Secret incoming, PlanFindings findings) {
        List<Delivery> deliveries = expand(holders, outgoing, incoming, findings);
        Places places = new Places(around);
        FanOut.map(deliveries, delivery -> {
                    PlanFindings own = new PlanFindings();
                    places.of(delivery).check(outgoing, incoming, own);
                    return own;
                })
                .forEach(findings::add);
        deliveries.stream()
                .map(Delivery::holder)
                .filter(holder -> holder instanceof KvHolder && isPublic(holder.argument()))
                .forEach(key -> findings.block(
                        ErrorCode.SECRET_EXPOSED,
                        "a request with no token can read " + key + ", and so would have the new secret",
                        "take that right from the anonymous token, or keep the secret elsewhere"));
        findings.forgetful.forEach((slot, blocker) -> {
            if (!findings.configured.contains(slot)) {
                findings.add(blocker);
            }
        });
        return deliveries;
    }

    /** Expands holders that were checked when they were first named. What no longer fits the cluster is left out. */
    public List<Delivery> expandKnown(List<Holder> holders, TokenWithSecret outgoing, PlanFindings findings) {
        List<Holder> reachable = new ArrayList<>();
        for (Holder holder : holders) {
            if (holder instanceof KvHolder value && !answers(value)) {
                findings.block(ErrorCode.DATACENTER_UNCHECKED, "the datacenter of " + holder + " does not answer", "");
            } else {
                reachable.add(holder);
            }
        }
        return expand(reachable, outgoing, Secret.of(""), findings);
    }

    private boolean answers(KvHolder value) {
        return value.datacenter().isEmpty()
                || around.cluster().whole().datacenters().contains(value.datacenter());
    }

    /** Where the default policy allows everything, a token guards nothing that its readers lack. */
    private boolean isPublic(String key) {
        return around.cluster().acl().allowsAnyone(Permission.read("key", key))
                && !around.cluster().acl().allowsAnyone(Permission.write("key", ConsulCall.OWN_PROBE));
    }
}
