package dev.keyturn.rotation;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.keyturn.base.PlainText;
import dev.keyturn.base.Secret;
import dev.keyturn.base.Unchecked;
import dev.keyturn.cluster.ConsulCluster;
import dev.keyturn.cluster.Node;
import dev.keyturn.cluster.NodePattern;
import dev.keyturn.consul.AgentConfig;
import dev.keyturn.consul.AgentSlot;
import dev.keyturn.consul.Definition;
import dev.keyturn.consul.Permission;
import dev.keyturn.consul.Registration;
import dev.keyturn.consul.Service;
import dev.keyturn.consul.WholeToken;
import dev.keyturn.procedure.Blocker;
import dev.keyturn.tokens.Holder;
import dev.keyturn.tokens.Holdings;
import dev.keyturn.tokens.Reach;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** The plan's look at the nodes for holders that it leaves out: exact where their disks can be read, by grants elsewhere. */
final class NodeChecks {
    private final ConsulCluster cluster;
    private final Set<Holder> served;
    private final Findings findings;
    /** For each slot that DNS may use, the agents that have the token there and are left out. */
    private final Map<AgentSlot, Set<String>> leftOutSlots = new EnumMap<>(AgentSlot.class);

    NodeChecks(ConsulCluster cluster, List<Delivery> deliveries, Findings findings) {
        this.cluster = cluster;
        this.served = deliveries.stream().map(Delivery::holder).collect(toSet());
        this.findings = findings;
    }

    /** A management token could be any agent's, which says nothing. */
    void run(WholeToken token, boolean management) {
        Secret secret = token.secret();
        List<Node> nodes = cluster.nodes();
        // The API shows this one slot, so it takes no host access.
        cluster.defaultTokens()
                .getOrDefault(token.accessor(), List.of())
                .forEach(node -> checkSlot(node.name(), AgentSlot.DEFAULT));
        Map<Node, Holdings> read = new LinkedHashMap<>();
        nodes.stream()
                .filter(node -> findings.moved.containsKey(node.name()))
                .forEach(node -> read.put(node, findings.moved.get(node.name())));
        List<String> unreadable = new ArrayList<>();
        for (Holdings.OnNode each : Holdings.survey(
                cluster, nodes.stream().filter(node -> !read.containsKey(node)).toList(), secret)) {
            each.holdings()
                    .ifPresentOrElse(
                            holdings -> read.put(each.node(), holdings),
                            () -> unreadable.add(each.node().name()));
        }
        read.forEach(this::onDisk);
        leftOutSlots.forEach((slot, names) -> findings.block(
                Blocker.Code.HOLDER_UNCOVERED,
                "the " + slot.word() + " slot of " + PlainText.few(names)
                        + " has this token, and the plan leaves it out",
                "add "
                        + PlainText.few(names.stream()
                                .map(name -> Holder.agent(name, slot).toString())
                                .toList())));
        if (!unreadable.isEmpty()) {
            findings.warn("The disks of " + PlainText.few(unreadable)
                    + " could not be searched for holders; 'keyturn host check' shows why.");
        }
        List<Node> unread =
                nodes.stream().filter(node -> !read.containsKey(node)).toList();
        if (!management) {
            agentsByGrants(secret, unread);
        }
        servicesByGrants(new Reach(cluster, nodes, secret).inCatalog(unread));
    }

    private void onDisk(Node node, Holdings holdings) {
        String name = node.name();
        boolean restarted = hasCommand(name);
        Holder services = Holder.services(name);
        if (!holdings.stored().isEmpty() && !served.contains(services) && !restarted) {
            uncovered(name, Holdings.words(holdings.stored()), List.of(services));
        }
        holdings.configured().forEach((path, registrations) -> {
            List<Holder> missing = Stream.of(Holder.on(name, Holder.Kind.FILE, path), services)
                    .filter(each -> !served.contains(each))
                    .toList();
            if (!missing.isEmpty() && !restarted) {
                uncovered(
                        name,
                        registrations.stream()
                                .map(AgentConfig.Configured::words)
                                .toList(),
                        missing);
            }
        });
        holdings.slots().keySet().forEach(slot -> checkSlot(name, slot));
        holdings.files().stream()
                .filter(path -> !holdings.configured().containsKey(path))
                .map(path -> Holder.on(name, Holder.Kind.FILE, path))
                .filter(holder -> !served.contains(holder)
                        && !served.contains(Holder.of(Holder.Kind.FILE, List.of(), holder.argument())))
                .forEach(holder -> findings.warn(holder + " has this token, and the plan leaves it out."));
        holdings.otherSlots().stream()
                .filter(slot -> served.contains(Holder.agent(name, slot)))
                .forEach(slot -> findings.warn(
                        "The " + slot.word() + " slot of " + name + " has another token, which this overwrites."));
        if (holdings.hasEsm() && !restarted) {
            warnOfEsm(name, "keeps this token in memory");
        }
        List<String> reporting = holdings.stored().stream()
                .filter(each -> each.isTtl() && !each.isEsm())
                .map(Definition::id)
                .toList();
        if (!reporting.isEmpty() && !restarted) {
            findings.warn(
                    "A process on " + name + " reports " + PlainText.few(reporting)
                            + " itself, probably with this token. Registering it again does not change what that process sends: unless a holder gives it the new token, the check turns critical.");
        }
        if (!holdings.unreadable().isEmpty()) {
            findings.warn("Some files on " + name + " could not be searched for holders: "
                    + PlainText.few(holdings.unreadable().stream()
                            .map(Unchecked::source)
                            .toList()) + ".");
        }
    }

    /** A trial would see any other slot fail, but DNS can fail in silence. */
    private void checkSlot(String node, AgentSlot slot) {
        Holder holder = Holder.agent(node, slot);
        if (served.contains(holder)) {
            return;
        }
        if (slot == AgentSlot.DEFAULT || slot == AgentSlot.DNS) {
            leftOutSlots.computeIfAbsent(slot, each -> new TreeSet<>()).add(node);
        } else {
            findings.warn(holder + " has this token, and the plan leaves it out.");
        }
    }

    private void uncovered(String node, List<String> registrations, List<Holder> missing) {
        findings.block(
                Blocker.Code.REGISTRATION_UNCOVERED,
                "this token registered "
                        + PlainText.few(registrations.stream().distinct().toList()) + " on " + node
                        + ", and no holder covers that",
                "add " + missing.stream().map(Holder::toString).collect(joining(" and ")) + ", or a run@" + node
                        + " that registers it again");
    }

    private void agentsByGrants(Secret secret, List<Node> nodes) {
        List<Permission> writes = nodes.stream()
                .filter(node -> !served.contains(Holder.agent(node.name(), AgentSlot.AGENT)))
                .map(node -> Permission.write("node", node.name()))
                .toList();
        cluster.acl()
                .allowed(secret, writes)
                .filter(allowed -> !allowed.isEmpty())
                .ifPresent(allowed -> findings.warn("The token may also be the agent token of "
                        + PlainText.few(writes.stream()
                                .filter(allowed::contains)
                                .map(Permission::segment)
                                .toList()) + ", which this plan leaves out."));
    }

    private void servicesByGrants(Map<Node, List<Registration>> inReach) {
        List<String> names = inReach.values().stream()
                .flatMap(List::stream)
                .map(Registration::service)
                .filter(Objects::nonNull)
                .map(Service::name)
                .distinct()
                .sorted()
                .toList();
        if (!names.isEmpty()) {
            findings.warn("The token may have registered " + PlainText.few(names)
                    + ". Only host access can tell, and lets a services holder move them."
                    + " One that is missed freezes in the catalog; a full trial finds it and pauses.");
        }
        inReach.forEach((node, registrations) -> {
            if (registrations.stream().anyMatch(Registration::isEsm)
                    && served.stream().noneMatch(holder -> holder.kind() == Holder.Kind.RUN)) {
                warnOfEsm(node.name(), "may have this token in memory");
            }
        });
    }

    private void warnOfEsm(String node, String how) {
        findings.warn("consul-esm on " + node + " " + how
                + ". Change its configuration, and restart it with a holder such as "
                + Holder.restartOfEsm(node) + ".");
    }

    private boolean hasCommand(String node) {
        return served.stream()
                .anyMatch(holder ->
                        holder.kind() == Holder.Kind.RUN && holder.nodes().contains(new NodePattern(node)));
    }
}
