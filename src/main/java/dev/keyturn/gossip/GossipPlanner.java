package dev.keyturn.gossip;

import static java.util.stream.Collectors.groupingBy;

import dev.keyturn.base.Blocker;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Secret;
import dev.keyturn.cert.journal.CertRotation;
import dev.keyturn.cert.journal.CertRotations;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.consul.agent.KeyringApi;
import dev.keyturn.consul.client.ConsulException;
import dev.keyturn.consul.client.Permission;
import dev.keyturn.join.token.JoinRecord;
import dev.keyturn.join.token.JoinRecords;
import dev.keyturn.net.Attempt;
import dev.keyturn.net.FanOut;
import dev.keyturn.procedure.Claims;
import dev.keyturn.procedure.model.Plan;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.journal.RotationContext;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Plans a rotation of the gossip key. It changes nothing. */
public record GossipPlanner(RotationContext around, Claims claims) {
    public GossipPlan plan(GossipRequest request) {
        ConsulCluster cluster = around.cluster();
        List<Node> members = cluster.members();
        GossipChecks checks = new GossipChecks(cluster, request);
        List<Blocker> blockers = new ArrayList<>(checks.ofMembers(members));
        List<String> warnings = new ArrayList<>();
        List<Plan.Step> steps = new ArrayList<>();
        List<Permission> lacking =
                cluster.lacking(List.of(Permission.write("keyring", ""), Permission.read("node", "")));
        if (!lacking.isEmpty()) {
            blockers.add(new Blocker(
                    ErrorCode.KEYTURN_LACKS_RIGHTS,
                    "Keyturn's token lacks " + PlainText.few(lacking, Permission::toString),
                    "give it a policy that allows this"));
        }
        cluster.blindSpots().enterpriseBlocker().ifPresent(blockers::add);
        checkOthersAtWork(blockers);
        checkLeftOut(request, members, blockers, warnings);
        List<CertRotation> thefts = theftsSinceLastRotation();

        List<Secret> old = blockers.isEmpty() ? keysNow(blockers, steps) : List.of();
        if (!old.isEmpty()) {
            List<KeyConfiguration> configurations = KeyConfiguration.read(cluster, members);
            checks.ofConfigurations(configurations).ifPresent(blockers::add);
            configurations.stream()
                    .filter(each -> each.obstacle().isEmpty() && !each.files().isEmpty())
                    .collect(groupingBy(each -> String.join(", ", each.files()), TreeMap::new, Collectors.toList()))
                    .forEach((files, alike) -> steps.add(new Plan.Step(
                            "files",
                            "Replace the key in " + files + " on "
                                    + PlainText.few(alike, each -> each.node().name()) + ".")));
            checkHolders(
                    request,
                    members,
                    Stream.concat(old.stream(), configurations.stream().map(KeyConfiguration::key))
                            .toList(),
                    blockers,
                    steps);
            steps.add(new Plan.Step(
                    "remove",
                    "Remove " + PlainText.few(old, GossipKeys::fingerprint)
                            + " from every member, and see that none has it."));
        }
        if (request.holders().isEmpty()) {
            warnings.add(
                    "Whatever sets up new nodes, such as a playbook or an image, needs the new key too. Name its file, store or command as a holder.");
        }
        if (!thefts.isEmpty()) {
            warnings.add("This cannot be rolled back, since a stolen node had the old key.");
        }
        List<String> waiting = JoinRecords.read(around.preferences()).all().stream()
                .filter(token -> token.cluster().equals(cluster.name())
                        && token.stage() == JoinRecord.Stage.ISSUED
                        && token.isAwaited(around.clock().instant()))
                .map(JoinRecord::title)
                .filter(name ->
                        members.stream().noneMatch(node -> node.member().name().equals(name)))
                .toList();
        if (!waiting.isEmpty()) {
            warnings.add(PlainText.few(waiting)
                    + " has been given its files with the old key, and has not started. Start it first.");
        }
        return new GossipPlan(
                cluster.name(),
                cluster.identity(),
                request,
                old,
                !thefts.isEmpty(),
                (int) members.stream().filter(node -> node.member().alive()).count(),
                steps,
                warnings,
                blockers);
    }

    /** Returns every key with the one in use first, or none if that one is not known. */
    private List<Secret> keysNow(List<Blocker> blockers, List<Plan.Step> steps) {
        Keyrings rings;
        try {
            rings = Keyrings.read(around.cluster());
        } catch (KeyturnException e) {
            if (e.code() != ErrorCode.GOSSIP_UNENCRYPTED
                    && !(e instanceof ConsulException refusal && refusal.isPassing())) {
                throw e;
            }
            blockers.add(
                    e instanceof ConsulException
                            ? new Blocker(
                                    ErrorCode.NODE_DOWN,
                                    "a member does not answer: " + e.getMessage(),
                                    "it may have just died; try again in half a minute")
                            : new Blocker(e.code(), e.getMessage(), e.hint()));
            return List.of();
        }
        // Any key that all can read will do to go back to, if they do not agree on one.
        Optional<Secret> common = rings.keys().stream()
                .filter(key -> rings.pools().stream().allMatch(pool -> pool.allHave(key)))
                .min(Comparator.comparing(key -> !rings.inUse().contains(key)));
        if (common.isEmpty()) {
            blockers.add(new Blocker(
                    ErrorCode.GOSSIP_KEY_UNKNOWN,
                    "no gossip key is on all members of all pools",
                    "see 'keyturn gossip list', and give them one with 'consul keyring -install'"));
            return List.of();
        }
        String pools = PlainText.few(rings.pools(), KeyringApi.Pool::name);
        steps.add(new Plan.Step(
                "install", "Make a new key, install it in " + pools + ", and see that every member has it."));
        steps.add(new Plan.Step("use", "Have every member send with it."));
        return Stream.concat(common.stream(), rings.keys().stream()).distinct().toList();
    }

    private void checkHolders(
            GossipRequest request,
            List<Node> members,
            List<Secret> keys,
            List<Blocker> blockers,
            List<Plan.Step> steps) {
        for (Holder holder : request.holders()) {
            try {
                List<KeyPlace> places = KeyPlace.of(around, List.of(holder), members);
                FanOut.forEach(places, place -> place.check(keys));
                steps.add(new Plan.Step(
                        "files",
                        (holder.kind() == Holder.Kind.RUN ? "Hand the key to " : "Replace the key in ") + holder
                                + "."));
            } catch (KeyturnException e) {
                boolean named = Set.of(
                                ErrorCode.UNKNOWN_NODE,
                                ErrorCode.FILE_MISSING,
                                ErrorCode.HOLDER_LACKS_SECRET,
                                ErrorCode.NO_HOST_ACCESS,
                                ErrorCode.COMMAND_UNREVIEWED)
                        .contains(e.code());
                blockers.add(new Blocker(
                        named
                                ? e.code()
                                : holder.kind() == Holder.Kind.STORE
                                        ? ErrorCode.STORE_UNUSABLE
                                        : ErrorCode.FILE_UNUSABLE,
                        e.getMessage(),
                        e.hint()));
            }
        }
    }

    private static void checkLeftOut(
            GossipRequest request, List<Node> members, List<Blocker> blockers, List<String> warnings) {
        request.without().stream()
                .filter(pattern -> members.stream().noneMatch(node -> pattern.matches(node.id())))
                .forEach(pattern -> blockers.add(new Blocker(
                        ErrorCode.UNKNOWN_NODE,
                        "no node matches '" + pattern + "'",
                        "correct the nodes to leave out")));
        for (Node node : members.stream().filter(request::leavesOut).toList()) {
            warnings.add(node.name()
                    + (node.member().alive()
                            ? " is alive, and gossip tells it the new key all the same."
                            : " is left out, and cannot rejoin with the keys that it has."));
        }
    }

    private void checkOthersAtWork(List<Blocker> blockers) {
        GossipRotation.unfinished(around.preferences(), around.cluster().name())
                .map(GossipRotation::asBlocker)
                .ifPresent(blockers::add);
        Attempt.of(() -> claims.ofOthers(around.cluster())).orElse(List.of()).stream()
                .filter(claim -> claim.tokens().contains(Claims.GOSSIP_KEY))
                .map(Claims::blocker)
                .forEach(blockers::add);
    }

    private List<CertRotation> theftsSinceLastRotation() {
        Instant last = around.preferences().all(GossipRotation.TABLE).stream()
                .filter(each -> each.cluster().equals(around.cluster().name()) && each.isFinished() && !each.reverse())
                .map(GossipRotation::started)
                .max(Comparator.naturalOrder())
                .orElse(Instant.MIN);
        return new CertRotations(around.preferences())
                .thefts(around.cluster().name()).stream()
                        .filter(theft -> theft.started().isAfter(last))
                        .toList();
    }
}
