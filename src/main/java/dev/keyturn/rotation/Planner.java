package dev.keyturn.rotation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.ConsulCluster;
import dev.keyturn.cluster.Node;
import dev.keyturn.cluster.NodeId;
import dev.keyturn.cluster.NodePattern;
import dev.keyturn.cluster.SavedClusters;
import dev.keyturn.consul.AgentInfo;
import dev.keyturn.consul.WholeToken;
import dev.keyturn.net.FanOut;
import dev.keyturn.procedure.Blocker;
import dev.keyturn.tokens.Holder;
import dev.keyturn.tokens.ListedToken;
import dev.keyturn.tokens.Mark;
import dev.keyturn.tokens.SecretContent;
import dev.keyturn.tokens.TokenList;
import dev.keyturn.tokens.TokenNotes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The read-only phase: looks at the token and each holder, and says what would happen. */
final class Planner {
    static final String OVERRIDES =
            "From now on the token that is set through the API overrides the one in the config file of ";

    private final Surroundings around;
    private final ConsulCluster cluster;

    Planner(Surroundings around) {
        this.around = around;
        this.cluster = around.cluster();
    }

    static Plan plan(Surroundings around, RotationRequest request) {
        // Both tokens of an unfinished rotation have the description, and repeating the command should lead to that
        // rotation.
        String meant = around.preferences().get(RotationRecords.SECTION).unfinished().stream()
                .filter(each -> each.cluster().equals(around.cluster().name())
                        && !each.removed().contains(Side.OLD)
                        && !each.terms().revoked()
                        && each.title().equals(request.token().strip()))
                .map(each -> each.old().accessor())
                .findFirst()
                .orElse(request.token());
        return plan(
                around,
                TokenList.read(around.cluster(), around.preferences().get(TokenNotes.SECTION))
                        .choose(meant),
                request);
    }

    static Plan plan(Surroundings around, ListedToken listed, RotationRequest request) {
        return new Planner(around.of(listed.token(), listed.datacenter())).plan(listed, request);
    }

    /** Whether it may pass the secret on to places that Keyturn does not see. */
    static boolean isOpaque(Holder holder) {
        return EnumSet.of(Holder.Kind.RUN, Holder.Kind.MANUAL, Holder.Kind.STORE)
                .contains(holder.kind());
    }

    /** Whether Keyturn is among its holders, for any saved cluster. */
    static boolean isOwn(Surroundings around, Secret secret) {
        return secret.equals(around.cluster().credential())
                || around.preferences().get(SavedClusters.SECTION).all().stream()
                        .anyMatch(saved -> saved.signsInWith(secret));
    }

    private Plan plan(ListedToken listed, RotationRequest request) {
        Findings findings = new Findings();
        // A legacy token has no accessor until the leader has upgraded it.
        WholeToken old = listed.accessor().isEmpty()
                ? new WholeToken(listed.token(), Secret.of(""))
                : cluster.acl()
                        .token(listed.accessor())
                        .orElseThrow(
                                () -> new KeyturnException("unknown-token", "the token has just been deleted", ""));
        List<Holder> holders = new ArrayList<>(
                requireNonNullElse(request.holders(), listed.note().holders()));
        holders.removeIf(holder -> holder.kind() == Holder.Kind.KEYTURN);
        if (isOwn(around, old.secret())) {
            holders.add(Holder.KEYTURN);
        }
        List<Delivery> deliveries = List.of();
        TokenChecks checks = new TokenChecks(around, listed, old, findings);
        boolean rotatable = checks.canBeRotatedAtAll();
        if (rotatable) {
            deliveries = checkHolders(holders, old, Secret.of(""), findings);
            if (holders.isEmpty()) {
                findings.block(
                        Blocker.Code.NO_HOLDER,
                        "no holder is named or remembered for this token",
                        "name each place that has it (--to HOLDER)");
            }
        }
        boolean initial = requireNonNullElse(
                request.initialManagement(), listed.is(Mark.INITIAL_MANAGEMENT) || findings.inServerConfiguration);
        if (rotatable) {
            checks.weighConsequences(initial);
            new FederationChecks(cluster, deliveries, findings).run(old, initial);
            cluster.blindSpots().enterpriseBlocker().ifPresent(findings::add);
            new Claims(around).check(old.accessor(), findings);
            if (!findings.overriding.isEmpty()) {
                findings.warn(OVERRIDES + PlainText.few(findings.overriding) + ", also if a playbook changes that.");
            }
            warnOfOmissions(listed.note().holders(), deliveries, findings);
            new NodeChecks(cluster, deliveries, findings).run(old, listed.is(Mark.MANAGEMENT));
            if (request.trial() == null || !request.trial().isZero()) {
                TrialChecks.check(cluster, findings);
            }
        }
        boolean opaqueHolder = holders.stream().anyMatch(Planner::isOpaque);
        Terms terms = new Terms(
                cluster.identity(),
                holders.stream().distinct().toList(),
                request.trial(),
                request.accepted(),
                initial,
                initial && (opaqueHolder || findings.inServerConfiguration),
                old.token().created().map(listed.note()::bornAt).orElse(listed.note()),
                listed.datacenter(),
                null,
                false);
        return new Plan(
                cluster.name(),
                request,
                old,
                terms,
                deliveries,
                rotatable
                        ? PlanSteps.describe(old.token(), terms, deliveries, findings, around.pace(), tokenTtl())
                        : List.of(),
                findings.reloaded(),
                List.copyOf(findings.blockers),
                findings.warnings.stream().distinct().toList());
    }

    /** One delivery for each place that the holders name, in the order of serving. */
    List<Delivery> expand(List<Holder> holders, WholeToken outgoing, Secret incoming, Findings findings) {
        List<Node> nodes = cluster.nodes();
        Set<Delivery> deliveries = new LinkedHashSet<>();
        for (Holder holder :
                holders.stream().sorted(Comparator.comparing(Holder::kind)).toList()) {
            if (Stream.of(outgoing.secret(), incoming, cluster.credential())
                    .anyMatch(new SecretContent(holder.toString().getBytes(UTF_8))::holds)) {
                throw new BadInputException(
                        "a " + holder.kind().word() + " holder spells out a token's secret",
                        "leave the secret out; a command gets it on standard input");
            }
            if (holder.isTemplate() && holder.kind() != Holder.Kind.RUN && holder.kind() != Holder.Kind.MANUAL) {
                throw new BadInputException(
                        holder + " has a field that only a batch fills in", "spell it out, or rotate with --agents");
            }
            if (holder.kind() == Holder.Kind.KV
                    && !holder.folder().isEmpty()
                    && !cluster.whole().datacenters().contains(holder.folder())) {
                throw new BadInputException(
                        "no datacenter " + holder.folder() + " answers",
                        "write kv:KEY, or kv@DC:KEY for another datacenter's");
            }
            if (holder.kind() == Holder.Kind.RUN) {
                findings.blockIfUnreviewed(around.preferences(), holder.argument());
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
                            Blocker.Code.UNKNOWN_NODE,
                            "no member of " + String.join(" or ", cluster.datacenters()) + " matches '" + pattern + "'",
                            nodes.isEmpty()
                                    ? "Keyturn's token may not read any node; give it node:read"
                                    : "the members are "
                                            + PlainText.few(nodes.stream()
                                                    .map(Node::name)
                                                    .toList()));
                }
            }
        }
        return List.copyOf(deliveries);
    }

    /** The same, with each place looked at. */
    List<Delivery> checkHolders(List<Holder> holders, WholeToken outgoing, Secret incoming, Findings findings) {
        List<Delivery> deliveries = expand(holders, outgoing, incoming, findings);
        Map<NodeId, Node> byId = Place.byId(cluster.nodes());
        FanOut.map(deliveries, delivery -> {
                    Findings own = new Findings();
                    Place.of(delivery, byId, around).check(outgoing, incoming, own);
                    return own;
                })
                .forEach(findings::add);
        findings.forgetful.forEach((slot, blocker) -> {
            if (!findings.configured.contains(slot)) {
                findings.add(blocker);
            }
        });
        return deliveries;
    }

    private void warnOfOmissions(List<Holder> remembered, List<Delivery> deliveries, Findings findings) {
        Set<String> served =
                deliveries.stream().map(each -> each.holder().toString()).collect(toSet());
        List<Node> nodes = cluster.nodes();
        List<String> omitted = remembered.stream()
                .flatMap(holder -> holder.nodes().isEmpty()
                        ? Stream.of(holder)
                        : nodes.stream()
                                .filter(node -> holder.names(node.id())
                                        && deliveries.stream().noneMatch(each -> holder.includes(each.holder(), node)))
                                .map(node -> Holder.on(node.name(), holder.kind(), holder.argument())))
                .map(Holder::toString)
                .filter(name -> !served.contains(name))
                .distinct()
                .toList();
        if (!omitted.isEmpty()) {
            findings.warn(
                    "These remembered holders are left out, and will be forgotten: " + PlainText.few(omitted) + ".");
        }
    }

    private Optional<Duration> tokenTtl() {
        return cluster.answeringAgent().map(AgentInfo::tokenTtl);
    }
}
