package dev.keyturn.token.plan;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Blocker;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.cluster.saved.NodePattern;
import dev.keyturn.consul.config.AgentSlot;
import dev.keyturn.net.FanOut;
import dev.keyturn.token.delivery.PlanFindings;
import dev.keyturn.token.holder.AgentHolder;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.holder.ManualHolder;
import dev.keyturn.token.inventory.AgentTokens;
import dev.keyturn.token.inventory.GrantNames;
import dev.keyturn.token.inventory.ListedToken;
import dev.keyturn.token.inventory.TokenList;
import dev.keyturn.token.inventory.TokenMark;
import dev.keyturn.token.journal.Batch;
import dev.keyturn.token.journal.Delivery;
import dev.keyturn.token.journal.Rotation;
import dev.keyturn.token.journal.RotationContext;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Chooses a batch's tokens and their holders, plans each, and deals them into waves. */
public final class BatchPlanner {
    /** Each plan fans out by itself. */
    private static final int AT_ONCE = 16;

    /** The plan of one agent's token mostly waits for the servers, as long as it needs no ssh. */
    private static final int AGENTS_AT_ONCE = 48;

    /** These blockers would stop any token's rotation. */
    private static final Set<ErrorCode> OF_THE_CLUSTER =
            Set.of(ErrorCode.DATACENTER_UNCHECKED, ErrorCode.ENTERPRISE_UNSUPPORTED, ErrorCode.NOTHING_WATCHED);

    private final RotationContext around;
    private final ConsulCluster cluster;
    private final BatchRequest request;
    private final TokenList tokens;
    private final List<Node> nodes;
    private final AgentTokens owners;
    private final PlanFindings findings = new PlanFindings();
    private final SurveyCache surveys;
    private final List<Batch.Skipped> skipped = new ArrayList<>();
    private final List<AgentTokens.Found> questions = new ArrayList<>();

    /** This has each chosen token, with the agents that it was chosen for. */
    private final Map<ListedToken, Set<Node>> chosen = new LinkedHashMap<>();

    /** These are the accessors of the tokens that were chosen by their age alone. */
    private final Set<String> due = new HashSet<>();

    private @Nullable Map<Node, AgentTokens.Found> known;

    public BatchPlanner(RotationContext around, BatchRequest request) {
        this.around = around;
        this.cluster = around.cluster();
        this.request = request;
        this.surveys = new SurveyCache(requireNonNullElse(request.holders(), List.of()));
        this.tokens = around.tokens();
        this.nodes = cluster.nodes();
        this.owners = new AgentTokens(cluster, tokens);
    }

    public BatchPlan plan() {
        request.tokens().forEach(typed -> chosen.put(tokens.choose(typed), new LinkedHashSet<>()));
        if (!request.agents().isEmpty()) {
            byAgents();
        } else if (request.olderThan() != null) {
            byAge(request.olderThan());
        }
        List<Supplier<RotationPlan>> wanted = chosen.entrySet().stream()
                .map(each -> planning(each.getKey(), each.getValue()))
                .toList();
        boolean light = cluster.hosts().rules().isEmpty()
                && chosen.values().stream().allMatch(agents -> agents.size() == 1)
                && nodes.stream().allMatch(node -> node.route().ssh() == null);
        List<RotationPlan> plans = FanOut.map(wanted, light ? AGENTS_AT_ONCE : AT_ONCE, Supplier::get).stream()
                .filter(plan -> isAlive(plan) && isReady(plan))
                .toList();
        surveys.refreshMap();

        Set<String> dead = Batch.deadAmong(skipped);
        if (dead.size() > request.skip()) {
            findings.block(
                    ErrorCode.TOO_MANY_DEAD,
                    PlainText.few(dead) + " cannot be reached, and " + request.skip() + " may be skipped",
                    "fix that, or allow " + dead.size() + " to be skipped (--skip " + dead.size() + ")");
        }
        refuseConflicts(plans);
        return new BatchPlan(
                cluster.name(),
                request,
                Waves.deal(plans, nodes, request.wave()),
                List.copyOf(skipped),
                List.copyOf(findings.blockers),
                warningsOf(plans),
                List.copyOf(questions));
    }

    private Supplier<RotationPlan> planning(ListedToken token, Set<Node> agents) {
        RotationRequest own = new RotationRequest(
                token.accessor(),
                request.holders() == null ? null : namedFor(token, agents),
                request.trial(),
                request.accepted(),
                null,
                agents.stream()
                        .map(node -> Holder.agent(node.name(), AgentSlot.AGENT))
                        .toList(),
                GrantNames.NONE,
                request.grace());
        return () -> new RotationPlanner(around, token, own, surveys).plan(request.purpose());
    }

    private void byAge(Duration age) {
        List<ListedToken> old = tokens.all().stream()
                .filter(token -> token.isOlderThan(age, around.clock().instant())
                        && !token.isBeyondRotation()
                        && !chosen.containsKey(token))
                .toList();
        for (ListedToken token : old) {
            due.add(token.accessor());
            reasonToSkip(token)
                    .ifPresentOrElse(
                            reason -> skipped.add(new Batch.Skipped(
                                    null, token.accessor(), token.token().title(), reason)),
                            () -> chosen.put(token, new LinkedHashSet<>()));
        }
    }

    private Optional<String> reasonToSkip(ListedToken token) {
        if (token.is(TokenMark.VAULT)) {
            return Optional.of("Vault issued it");
        }
        if (token.is(TokenMark.INITIAL_MANAGEMENT)) {
            return Optional.of("the initial management token is rotated only by name");
        }
        Optional<Rotation> open = around.records().unfinishedInvolving(token.accessor());
        if (open.isPresent()) {
            return Optional.of(
                    "it is part of the unfinished rotation " + open.get().leadId());
        }
        if (request.holders() == null && token.holders().stream().anyMatch(holder -> holder instanceof ManualHolder)) {
            return Optional.of("a person has to place its secret, which would hold up its wave; rotate it by name");
        }
        boolean held = request.holders() == null
                ? !token.holders().isEmpty() || isFound(token)
                : !namedFor(token, Set.of()).isEmpty();
        return held ? Optional.empty() : Optional.of("no holder is known for it");
    }

    private boolean isFound(ListedToken token) {
        RotationContext scope = around.of(token.token(), token.datacenter());
        return scope.cluster()
                .acl()
                .token(token.accessor())
                .filter(whole -> !surveys.find(scope, whole).sightings().isEmpty())
                .isPresent();
    }

    private void byAgents() {
        Set<Node> agents = new LinkedHashSet<>();
        for (NodePattern pattern : request.agents()) {
            List<Node> matching = ConsulCluster.select(pattern, nodes);
            if (matching.isEmpty()) {
                findings.block(
                        ErrorCode.UNKNOWN_NODE,
                        "no member matches '" + pattern + "'",
                        "the members are " + PlainText.few(nodes, Node::name));
            }
            agents.addAll(matching);
        }
        cluster.silentDatacenters()
                .forEach(each -> findings.warn(
                        "The agents of " + each.source() + " are not among these: " + each.message() + "."));
        Map<Node, ListedToken> said = new HashMap<>();
        request.own().forEach((name, token) -> {
            List<Node> named = ConsulCluster.select(new NodePattern(name), nodes).stream()
                    .filter(agents::contains)
                    .toList();
            if (named.size() != 1) {
                throw new BadInputException(
                        "'" + name + "' is not one of the batch's agents", "write NODE=TOKEN for a single one");
            }
            said.put(named.get(0), tokens.choose(token));
        });
        Set<Node> down = FanOut.filter(
                        agents, each -> cluster.agentIfReachable(each).isEmpty())
                .stream()
                .collect(toSet());
        for (Node node : agents) {
            AgentTokens.Found found = said.containsKey(node)
                    ? new AgentTokens.Found(node, List.of(said.get(node)), "you said so")
                    : tokenOf(node);
            Optional<ListedToken> token = found.token();
            if (token.isEmpty() && down.contains(node)) {
                skipped.add(new Batch.Skipped(
                        node.name(), null, "the token of " + node.name(), node.name() + " cannot be reached"));
            } else if (token.isEmpty()) {
                ask(found);
            } else if (request.olderThan() == null
                    || token.get()
                            .isOlderThan(request.olderThan(), around.clock().instant())) {
                chosen.computeIfAbsent(token.get(), each -> new LinkedHashSet<>())
                        .add(node);
            }
        }
        chosen.forEach((token, own) -> {
            List<Node> others = nodes.stream()
                    .filter(node -> !own.isEmpty()
                            && !own.contains(node)
                            && !said.containsKey(node)
                            && known().containsKey(node)
                            && tokenOf(node).candidates().contains(token))
                    .toList();
            if (!others.isEmpty()) {
                findings.block(
                        ErrorCode.TOKEN_SHARED,
                        "'" + token.token().title() + "' is also the token of " + PlainText.few(others, Node::name),
                        "name those agents too");
                own.addAll(others);
            }
        });
    }

    private void ask(AgentTokens.Found found) {
        String node = found.node().name();
        String remedy = "say which it is (--own " + PlainText.shellWord(node + "=TOKEN") + ")"
                + (cluster.hosts().covers(found.node()) ? "" : ", or give Keyturn host access to it");
        if (found.candidates().isEmpty()) {
            findings.block(
                    ErrorCode.AGENT_TOKEN_UNKNOWN,
                    known().containsKey(found.node())
                            ? "the token on the disk of " + node + " does not exist"
                            : "no token may write " + node + " and no other node, so its own is not known",
                    remedy);
        } else {
            questions.add(found);
            findings.block(
                    ErrorCode.AGENT_TOKEN_AMBIGUOUS,
                    "the token of " + node + " may be any of "
                            + PlainText.few(found.candidates(), ListedToken::accessor),
                    remedy);
        }
    }

    private AgentTokens.Found tokenOf(Node node) {
        return Optional.ofNullable(known().get(node)).orElseGet(() -> owners.byGrants(node));
    }

    private Map<Node, AgentTokens.Found> known() {
        if (known == null) {
            known = FanOut.present(nodes, owners::known).stream()
                    .collect(Collectors.toMap(AgentTokens.Found::node, each -> each));
        }
        return known;
    }

    /** For an agent's token, a holder on nodes counts only on that agent's. A template is filled in for each agent that has the token. */
    private List<Holder> namedFor(ListedToken token, Set<Node> agents) {
        Set<Holder> holders = new LinkedHashSet<>();
        for (Holder holder : requireNonNullElse(request.holders(), List.<Holder>of())) {
            if (agents.isEmpty() && !holder.isTemplate()) {
                holders.add(holder);
                continue;
            }
            Collection<Node> own = agents.isEmpty()
                    ? nodes.stream()
                            .filter(each ->
                                    tokenOf(each).token().filter(token::equals).isPresent())
                            .toList()
                    : agents;
            if (own.isEmpty()) {
                findings.warn(holder + " is left out for '" + token.token().title()
                        + "': it is no agent's own token, so there is nothing to fill in.");
            }
            for (Node node : own) {
                try {
                    holder.forOwner(node).ifPresent(holders::add);
                } catch (KeyturnException e) {
                    findings.blockOnHost(node.name(), e);
                }
            }
        }
        return List.copyOf(holders);
    }

    /** A token with a holder on a dead node is left whole. */
    private boolean isAlive(RotationPlan plan) {
        List<String> dead = plan.blockers().stream()
                .flatMap(blocker -> Stream.ofNullable(blocker.deadNode()))
                .distinct()
                .toList();
        dead.forEach(node -> skipped.add(new Batch.Skipped(
                node, plan.old().accessor(), plan.old().token().title(), node + " cannot be reached")));
        return dead.isEmpty();
    }

    /** Where nothing was named, a token with an obstacle of its own is passed over, and does not hold up the others. */
    private boolean isReady(RotationPlan plan) {
        List<Blocker> own = plan.openBlockers().stream()
                .filter(blocker -> !OF_THE_CLUSTER.contains(blocker.code()))
                .toList();
        if (own.isEmpty()
                || request.holders() != null
                || !due.contains(plan.old().accessor())) {
            return true;
        }
        skipped.add(new Batch.Skipped(
                null,
                plan.old().accessor(),
                plan.old().token().title(),
                own.stream()
                                .map(blocker -> blocker.message() + " ["
                                        + blocker.code().word() + "]")
                                .collect(joining("; "))
                        + "; rotate it by name"));
        return false;
    }

    private void refuseConflicts(List<RotationPlan> plans) {
        plans.stream()
                .flatMap(plan -> plan.deliveries().stream())
                .map(Delivery::holder)
                .filter(holder -> holder instanceof AgentHolder)
                .collect(Collectors.groupingBy(Holder::toString, TreeMap::new, Collectors.counting()))
                .forEach((slot, count) -> {
                    if (count > 1) {
                        findings.block(
                                ErrorCode.HOLDER_CONFLICT,
                                count + " tokens would go to " + slot + ", which holds one",
                                "write agent@{node}, or leave the holders to what is remembered");
                    }
                });
    }

    /** What holds for all is said once. */
    private List<String> warningsOf(List<RotationPlan> plans) {
        Map<String, List<RotationPlan>> said = new LinkedHashMap<>();
        for (RotationPlan plan : plans) {
            plan.warningsNaming("each agent")
                    .forEach(warning -> said.computeIfAbsent(warning, text -> new ArrayList<>())
                            .add(plan));
        }
        List<String> warnings = new ArrayList<>(findings.warnings);
        said.forEach((warning, about) ->
                warnings.add(about.size() > 1 || plans.size() == 1 ? warning : prefix(about.get(0)) + warning));
        return warnings;
    }

    static String prefix(RotationPlan plan) {
        return "'" + PlainText.shorten(plan.old().token().title(), 40) + "': ";
    }
}
