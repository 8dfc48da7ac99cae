package dev.keyturn.token.plan;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Durations;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.consul.acl.AclToken;
import dev.keyturn.consul.acl.TokenWithSecret;
import dev.keyturn.consul.client.Permission;
import dev.keyturn.net.FanOut;
import dev.keyturn.procedure.model.Plan;
import dev.keyturn.token.delivery.Place;
import dev.keyturn.token.delivery.Places;
import dev.keyturn.token.delivery.PlanFindings;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.holder.ManualHolder;
import dev.keyturn.token.holder.RestartHolder;
import dev.keyturn.token.inventory.ListedToken;
import dev.keyturn.token.inventory.TokenList;
import dev.keyturn.token.inventory.TokenMark;
import dev.keyturn.token.inventory.TokenNote;
import dev.keyturn.token.journal.Delivery;
import dev.keyturn.token.journal.Purpose;
import dev.keyturn.token.journal.Rotation;
import dev.keyturn.token.journal.RotationContext;
import dev.keyturn.token.journal.RotationOptions;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Plans to put a token, new or not, into holders that have an empty setting, a dead secret, or another token that stays. */
public final class HandoverPlanner {
    private final RotationContext around;
    private final HandoverRequest request;
    private final TokenWithSecret token;
    private final Places readable;
    private final PlanFindings findings = new PlanFindings();

    private HandoverPlanner(RotationContext around, HandoverRequest request, TokenWithSecret token) {
        this.around = around;
        this.request = request;
        this.token = token;
        this.readable = new Places(around);
    }

    public static HandoverPlan plan(RotationContext whole, HandoverRequest request) {
        ConsulCluster cluster = whole.cluster();
        TokenList tokens = whole.tokens();
        HandoverRequest.NewToken fresh = request.fresh();
        ListedToken listed = fresh == null
                ? tokens.choose(requireNonNull(request.token()))
                : new ListedToken(
                        AclToken.blank(fresh.description().strip(), fresh.local(), fresh.lifetime())
                                .withGrants(
                                        fresh.grants().resolve(cluster),
                                        cluster.datacenters().get(0)),
                        TokenNote.NONE,
                        Set.of(),
                        null,
                        null);
        TokenWithSecret token =
                fresh == null ? listed.whole(cluster) : new TokenWithSecret(listed.token(), Secret.randomUuid());
        return new HandoverPlanner(whole.of(token.token(), listed.datacenter()), request, token).plan(listed, tokens);
    }

    private HandoverPlan plan(ListedToken listed, TokenList tokens) {
        ConsulCluster cluster = around.cluster();
        checkToken(listed, tokens);
        HolderChecks checks = new HolderChecks(around);
        List<Delivery> places = checks.expand(request.holders(), token, Secret.of(""), findings);
        List<Holder> having =
                FanOut.filter(places, each -> request.fresh() == null && readable.isSeenToHold(each, token.secret()))
                        .stream()
                        .map(Delivery::holder)
                        .toList();
        List<Delivery> open =
                places.stream().filter(each -> !having.contains(each.holder())).toList();
        TokenWithSecret replaced = request.replacing() == null
                ? new TokenWithSecret(AclToken.blank("", token.token().isLocal(), null), deadSecretIn(open))
                : other(tokens.choose(request.replacing()));
        List<Holder> holders = having.isEmpty()
                ? request.holders()
                : open.stream().map(Delivery::holder).toList();
        List<Delivery> deliveries = checks.check(holders, replaced, token.secret(), findings);
        findings.unreadSlots.forEach(slot -> findings.block(
                ErrorCode.SLOT_HOLDS_OTHER_TOKEN,
                slot + " cannot be read, so whatever it has now could not be put back",
                "give Keyturn host access to that agent"));
        places.stream()
                .filter(each -> having.contains(each.holder())
                        && readable.ask(each, Place::tokens, Set.<Secret>of()).stream()
                                .anyMatch(this::isDead))
                .forEach(each -> findings.block(
                        ErrorCode.HOLDER_CONFLICT,
                        each.holder()
                                + " has this token, and beside it a secret that works no longer; a rollback could not tell the two apart",
                        "change that setting by hand"));
        warnOfReaders(replaced, deliveries);
        RotationOptions terms = new RotationOptions(
                cluster.identity(),
                holders.stream().distinct().toList(),
                null,
                request.accepted(),
                false,
                false,
                listed.note(),
                listed.datacenter(),
                null,
                false,
                List.of(),
                request.fresh() == null ? Purpose.DELIVERY : Purpose.CREATION,
                null,
                null);
        return new HandoverPlan(
                cluster.name(),
                request,
                replaced,
                token,
                terms,
                deliveries,
                steps(replaced, deliveries),
                List.copyOf(findings.blockers),
                findings.warnings.stream().distinct().toList(),
                having.stream()
                        .map(holder -> holder + " has this token already.")
                        .toList());
    }

    private void checkToken(ListedToken listed, TokenList tokens) {
        if (listed.is(TokenMark.ANONYMOUS) || listed.is(TokenMark.RETIRED)) {
            throw new BadInputException("'" + token.token().title() + "' is no token for a holder", "name another");
        }
        if (!around.cluster().may(Permission.write("acl", ""))) {
            throw TokenChecks.NO_ACL_WRITE.asFailure();
        }
        requireSettled(token);
        if (request.fresh() != null
                && tokens.all().stream()
                        .anyMatch(other ->
                                other.token().description().equals(token.token().description()))) {
            findings.warn("Another token has this description, so each will have to be named by its accessor.");
        }
        if (token.token().isManagement()) {
            findings.warn(
                    "This is a management token. Whoever can read one of its holders can do anything in the cluster.");
        }
    }

    private void requireSettled(TokenWithSecret which) {
        around.records()
                .unfinishedInvolving(which.accessor())
                .map(TokenChecks::alreadyRotating)
                .ifPresent(findings::add);
        TokenChecks.checkColleagues(around, which.accessor(), findings);
    }

    private TokenWithSecret other(ListedToken listed) {
        if (listed.accessor().equals(token.accessor()) || listed.is(TokenMark.ANONYMOUS)) {
            throw new BadInputException(
                    "'" + listed.token().title() + "' cannot be the token that is replaced",
                    "name the one that the holders have now, or none");
        }
        TokenWithSecret other = listed.whole(around.cluster().whole());
        requireSettled(other);
        return other;
    }

    /** Returns the one secret in these places that works no longer, or an empty one if they have none. A known predecessor counts wherever it stands. */
    private Secret deadSecretIn(List<Delivery> places) {
        List<Secret> predecessors = around.records().predecessorsOf(token.accessor());
        Set<Secret> dead = FanOut.flatMap(
                        places,
                        each -> readable.ask(
                                each,
                                place -> {
                                    Set<Secret> settings = place.tokens();
                                    List<Secret> known = predecessors.stream()
                                            .filter(secret -> settings.contains(secret)
                                                    || place.holds(secret).orElse(false))
                                            .toList();
                                    return known.isEmpty() ? List.copyOf(settings) : known;
                                },
                                List.<Secret>of()))
                .stream()
                .distinct()
                .filter(this::isDead)
                .collect(toSet());
        if (dead.size() > 1) {
            findings.block(
                    ErrorCode.HOLDER_CONFLICT,
                    "these holders have " + dead.size()
                            + " different secrets that work no longer, and a delivery replaces one",
                    "serve them one at a time, or take the other secrets out by hand");
        }
        return dead.stream().findFirst().orElse(Secret.of(""));
    }

    private boolean isDead(Secret secret) {
        ConsulCluster whole = around.cluster().whole();
        return !secret.isEmpty()
                && whole.datacenters().stream()
                        .noneMatch(datacenter -> whole.only(datacenter).acl().exists(secret));
    }

    /** Nothing is deleted, so a process that is not restarted is no worse off than before. */
    private void warnOfReaders(TokenWithSecret replaced, List<Delivery> deliveries) {
        if (replaced.secret().isEmpty()) {
            return;
        }
        List<Holder> served = deliveries.stream().map(Delivery::holder).toList();
        around.search().surveyWithoutStores(served).find(replaced.secret(), List.of()).sightings().stream()
                .filter(each -> each.needsRestart()
                        && !each.isAmong(served)
                        && deliveries.stream()
                                .anyMatch(delivery ->
                                        each.node() != null && each.node().id().equals(delivery.node())))
                .forEach(each -> findings.warn(each.evidence() + ", and goes on with what it has until it is restarted"
                        + (each.holder() instanceof RestartHolder ? " by " + each.holder() : "") + "."));
    }

    private List<Plan.Step> steps(TokenWithSecret replaced, List<Delivery> deliveries) {
        List<Plan.Step> steps = new ArrayList<>();
        HandoverRequest.NewToken fresh = request.fresh();
        if (fresh != null) {
            steps.add(new Plan.Step(
                    Rotation.Phase.ISSUE.word(),
                    "Create a " + (fresh.local() ? "local" : "global") + " token with these grants: "
                            + PlanSteps.labels(token.token().grants())
                            + (fresh.lifetime() == null
                                    ? ""
                                    : ". It is valid for " + Durations.format(fresh.lifetime()))
                            + ". Read it back, and wait until every server knows it."));
        }
        if (deliveries.stream()
                .anyMatch(each -> request.replacing() != null || !(each.holder() instanceof ManualHolder))) {
            steps.add(new Plan.Step(
                    Rotation.Phase.DELIVER.word(),
                    request.replacing() != null
                            ? "The holders get it in place of '"
                                    + replaced.token().title() + "', which stays."
                            : replaced.secret().isEmpty()
                                    ? "Each holder gets it in its empty token setting. A file, key or entry that is missing is created with the secret alone."
                                    : "The holders get it in place of a secret that no token of this cluster has."));
        }
        steps.addAll(PlanSteps.deliveries(deliveries, findings));
        return steps;
    }
}
