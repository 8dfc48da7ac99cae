package dev.keyturn.token.plan;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.keyturn.base.Blocker;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.PlainText;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.cluster.saved.NodePattern;
import dev.keyturn.consul.acl.TokenWithSecret;
import dev.keyturn.consul.client.Permission;
import dev.keyturn.consul.config.AgentConfig;
import dev.keyturn.consul.config.AgentSlot;
import dev.keyturn.consul.service.Esm;
import dev.keyturn.consul.service.Registration;
import dev.keyturn.consul.service.Service;
import dev.keyturn.consul.service.StoredRegistration;
import dev.keyturn.host.TokenTraces;
import dev.keyturn.token.delivery.PlanFindings;
import dev.keyturn.token.holder.AgentHolder;
import dev.keyturn.token.holder.CommandHolder;
import dev.keyturn.token.holder.FileHolder;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.holder.ManualHolder;
import dev.keyturn.token.holder.ProcessHolder;
import dev.keyturn.token.holder.RestartHolder;
import dev.keyturn.token.inventory.TokenReach;
import dev.keyturn.token.inventory.TokenUses;
import dev.keyturn.token.journal.Delivery;
import dev.keyturn.token.search.HolderSearch;
import dev.keyturn.token.search.HolderSurvey;
import dev.keyturn.token.search.Sighting;
import dev.keyturn.token.search.Sightings;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Holds a plan's holders against what is known to have the token. What Keyturn has seen blocks, and what it can only guess warns. */
final class CoverageChecks {

    private final ConsulCluster cluster;
    private final TokenWithSecret token;
    private final Set<Holder> served;
    private final Sightings found;
    private final PlanFindings findings;

    /** These are the places that a search has found and that nobody has vouched for. Any of them may be a stray copy. */
    private final Set<Holder> merelyFound;

    CoverageChecks(
            ConsulCluster cluster,
            TokenWithSecret token,
            List<Delivery> deliveries,
            Sightings found,
            Set<Holder> merelyFound,
            PlanFindings findings) {
        this.found = found;
        this.merelyFound = merelyFound;
        this.cluster = cluster;
        this.token = token;
        this.served = deliveries.stream().map(Delivery::holder).collect(toSet());
        this.findings = findings;
    }

    /** Blocks on each place that has the secret and is left out. Registrations and processes have blockers of their own. */
    void ofPlaces(List<Holder> holding) {
        List<Holder> leftOut = holding.stream()
                .filter(each -> (each.isContent() || each instanceof AgentHolder) && !isServed(each))
                .distinct()
                .toList();
        if (!leftOut.isEmpty()) {
            findings.add(Blocker.liftedBy(
                    leftOut,
                    ErrorCode.HOLDER_UNCOVERED,
                    Holder.few(leftOut) + (leftOut.size() == 1 ? " has" : " have")
                            + " this token, and the plan leaves that out",
                    "add " + Holder.few(leftOut)));
        }
    }

    /** Blocks on what one node has registered with the token, or keeps in memory, and no holder looks after. */
    void ofNode(Node node, HolderSurvey.Disk disk, TokenUses holdings) {
        String name = node.name();
        Holder services = Holder.services(name);
        if (!holdings.stored().isEmpty() && !served.contains(services) && !hasCommand(name)) {
            uncovered(name, TokenUses.words(holdings.stored()), List.of(services));
        }
        holdings.configured().forEach((path, registrations) -> {
            List<Holder> missing = Stream.of(Holder.on(name, Holder.Kind.FILE, path), services)
                    .filter(each -> !isServed(each))
                    .toList();
            if (!missing.isEmpty() && !hasCommand(name)) {
                uncovered(
                        name,
                        registrations.stream()
                                .map(AgentConfig.Configured::words)
                                .toList(),
                        missing);
            }
        });
        unknownSource(node, disk, holdings).ifPresent(findings::add);

        if (holdings.onCommandLine()) {
            requireRestart(
                    name,
                    "the agent " + name + " was started with this token in an argument",
                    Holder.commandLineOf(name));
        }
        List<String> reporting = holdings.stored().stream()
                .filter(each -> each.isTtl() && !each.isEsm())
                .map(StoredRegistration::id)
                .toList();
        if (!reporting.isEmpty() && !hasCommand(name) && !hasProcess(node) && !hasRestart(name)) {
            findings.warn("A process on " + name + " reports " + PlainText.few(reporting)
                    + " itself, perhaps with this token. If it reads its token only at its start, add a restart@" + name
                    + " or a run@" + name + " that restarts it.");
        }
    }

    /** Blocks on each process that has the secret, or has read it at its start, and that nothing restarts. */
    void ofProcesses(List<Sighting> sightings) {
        for (Sighting each : sightings) {
            if (each.needsRestart()) {
                requireRestart(
                        each.node() == null ? "" : each.node().name(),
                        each.words(),
                        each.holder(),
                        nameToMention(each));
            }
        }
    }

    /** Whoever registered a service through the API keeps the token somewhere, and will register it again. */
    Optional<Blocker> unknownSource(Node node, HolderSurvey.Disk disk, TokenUses holdings) {
        String name = node.name();
        List<Holder> candidates = served.stream()
                .filter(holder -> holder.nodes().isEmpty() || holder.nodes().contains(new NodePattern(name)))
                .filter(holder -> holder.mayFeedRegistrations(
                        name, disk.configuration().own().keySet()))
                .toList();
        // A process that was started with the token is where it is kept, and so is the file of consul-esm.
        boolean shown = hasProcess(node)
                || candidates.stream()
                        .anyMatch(holder -> !merelyFound.contains(holder)
                                || holder instanceof AgentHolder
                                || (holdings.hasEsm() && holder instanceof FileHolder));
        if (holdings.stored().isEmpty() || shown) {
            return Optional.empty();
        }
        return Optional.of(new Blocker(
                ErrorCode.SOURCE_UNKNOWN,
                "something registered " + PlainText.few(TokenUses.words(holdings.stored())) + " on " + name
                        + " through the API with this token, and no holder shows where it keeps that",
                "add the file, store, command or manual holder that gives it the token"
                        + (candidates.isEmpty()
                                ? ""
                                : "; if it reads it from " + Holder.few(candidates)
                                        + ", name that as a holder (--also, or for good: token edit --add-holder)")));
    }

    /**
     * Blocks on the agents that have to be restarted, and on a management token for a slot that is not known to have it.
     *
     * @param known the holders that are remembered or were found
     */
    void ofSlots(List<Holder> known) {
        for (String name : findings.renewingWithBootToken) {
            requireRestart(
                    name,
                    "auto_encrypt on " + name + " renews its certificate with the token that the agent started with",
                    agentRestart(name));
        }
        if (!token.token().isManagement()) {
            return;
        }
        for (Node node : cluster.nodes()) {
            Holder slot = Holder.agent(node.name(), AgentSlot.AGENT);
            if (findings.unreadSlots.contains(slot) && !HolderSearch.standsFor(known, slot, node)) {
                findings.block(
                        ErrorCode.SLOT_HOLDS_OTHER_TOKEN,
                        "the agent slot of " + node.name()
                                + " cannot be read, and a management token is seldom an agent's own",
                        "leave it out, or give Keyturn host access to it");
            }
        }
    }

    /**
     * Judges by the grants on the nodes whose disks were not read. The token must exist. A management token could be any agent's,
     * which says nothing.
     */
    void byGrants(List<Node> unread) {
        if (!token.token().isManagement()) {
            agentsByGrants(unread);
        }
        Map<Node, List<Registration>> inReach =
                new TokenReach(cluster, cluster.nodes(), token.secret()).inCatalog(unread);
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
            if (registrations.stream().anyMatch(Registration::isEsm) && mayLeadEsm()) {
                requireRestart(
                        node.name(),
                        "the token has the rights of consul-esm, which runs on " + node.name()
                                + " and reads its token only at its start. Only host access can tell whether it has this one",
                        Holder.restartOfEsm(node.name()));
            }
        });
    }

    private boolean mayLeadEsm() {
        return !cluster.acl()
                .allowedOrAll(token.secret(), List.of(Permission.write("key", Esm.LEADER_KEY)))
                .isEmpty();
    }

    private void agentsByGrants(List<Node> nodes) {
        List<Permission> writes = nodes.stream()
                .filter(node -> !served.contains(Holder.agent(node.name(), AgentSlot.AGENT)))
                .map(node -> Permission.write("node", node.name()))
                .toList();
        cluster.acl()
                .allowed(token.secret(), writes)
                .filter(allowed -> !allowed.isEmpty())
                .ifPresent(allowed -> findings.warn("The token may also be the agent token of "
                        + PlainText.few(writes.stream()
                                .filter(allowed::contains)
                                .map(Permission::segment)
                                .toList())
                        + ", which this plan leaves out."));
    }

    /** A node may be this workstation, so a file here stands for the one there. */
    private boolean isServed(Holder holder) {
        return served.contains(holder)
                || (holder instanceof FileHolder
                        && served.stream()
                                .anyMatch(each -> each instanceof FileHolder
                                        && each.argument().equals(holder.argument())
                                        && each.nodes().isEmpty()
                                                != holder.nodes().isEmpty()));
    }
    /** The last search shows whether a process still has the token in its environment. It cannot show that of one that has read a file, so no command is taken to restart that one unless it names it. */
    private static String nameToMention(Sighting seen) {
        TokenTraces.TracedProcess process = seen.process();
        if (seen.origin() == Sighting.Origin.PROCESS || (process == null && seen.node() != null)) {
            return "";
        }
        return process != null && process.unit().isEmpty()
                ? process.program()
                : seen.holder().argument();
    }

    private void requireRestart(String node, String message, Holder restart) {
        requireRestart(node, message, restart, "");
    }

    private void requireRestart(String node, String message, Holder restart, String name) {
        Holder remedy = restart instanceof ProcessHolder ? Holder.restartByHand(node) : restart;
        if (!served.contains(remedy)
                && served.stream()
                        .noneMatch(holder ->
                                mayRestartOn(node, holder) && holder.argument().contains(name))) {
            findings.add(Blocker.liftedBy(
                    List.of(remedy),
                    ErrorCode.RESTART_NEEDED,
                    message,
                    "add "
                            + (restart instanceof ProcessHolder
                                    ? "a run@" + node + " that restarts it, or do that by hand"
                                    : "its restart")
                            + " (--also " + PlainText.shellWord(remedy.toString()) + ")"));
        }
    }

    /** A playbook or a person may, but a remedy that Keyturn has proposed restarts only what it names. */
    private boolean mayRestartOn(String node, Holder holder) {
        if (holder instanceof CommandHolder && holder.nodes().contains(new NodePattern(node))) {
            return true;
        }
        return holder.nodes().isEmpty()
                && (holder instanceof CommandHolder || holder instanceof ManualHolder)
                && !holder.isRestartByHand()
                && found.sightings().stream()
                        .noneMatch(each -> each.holder().argument().equals(holder.argument()));
    }

    /** The agent's unit has "consul" in its name, whatever else. */
    private Holder agentRestart(String node) {
        return restartsOn(node)
                .filter(each -> each.argument().matches("(?!.*(esm|template)).*consul.*"))
                .findFirst()
                .orElse(Holder.restart(node, "consul"));
    }

    private boolean hasRestart(String node) {
        return restartsOn(node).findAny().isPresent();
    }

    private Stream<Holder> restartsOn(String node) {
        return served.stream()
                .filter(holder ->
                        holder instanceof RestartHolder && holder.nodes().contains(new NodePattern(node)));
    }

    private boolean hasProcess(Node node) {
        return found.processes().stream().anyMatch(process -> node.equals(process.node()));
    }

    private void uncovered(String node, List<String> registrations, List<Holder> missing) {
        findings.add(Blocker.liftedBy(
                missing,
                ErrorCode.REGISTRATION_UNCOVERED,
                "this token registered "
                        + PlainText.few(registrations.stream().distinct().toList()) + " on " + node
                        + ", and no holder covers that",
                "add " + missing.stream().map(Holder::toString).collect(joining(" and ")) + ", or a run@" + node
                        + " that registers it again"));
    }

    private boolean hasCommand(String node) {
        return served.stream()
                .anyMatch(holder ->
                        holder instanceof CommandHolder && holder.nodes().contains(new NodePattern(node)));
    }
}
