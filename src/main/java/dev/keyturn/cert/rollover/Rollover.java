package dev.keyturn.cert.rollover;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import dev.keyturn.base.Blocker;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Result;
import dev.keyturn.cert.authority.Authorities;
import dev.keyturn.cert.authority.Authority;
import dev.keyturn.cert.authority.SignedCertificates;
import dev.keyturn.cert.journal.CaTransition;
import dev.keyturn.cert.journal.CertPlan;
import dev.keyturn.cert.journal.CertRequest;
import dev.keyturn.cert.journal.CertRotation;
import dev.keyturn.cert.journal.CertRotations;
import dev.keyturn.cert.journal.NodeProgress;
import dev.keyturn.cert.nodes.CertNode;
import dev.keyturn.cert.nodes.ClusterNodes;
import dev.keyturn.cert.renewal.CertGoal;
import dev.keyturn.cert.renewal.CertRun;
import dev.keyturn.cert.renewal.NodePass;
import dev.keyturn.cert.renewal.PlanDraft;
import dev.keyturn.cluster.route.StolenNodes;
import dev.keyturn.cluster.saved.NodeId;
import dev.keyturn.cluster.saved.NodePattern;
import dev.keyturn.join.listener.JoinTokens;
import dev.keyturn.join.listener.RenewalService;
import dev.keyturn.pki.file.Certificates;
import dev.keyturn.pki.file.CertifiedKey;
import dev.keyturn.pki.file.Keys;
import dev.keyturn.pki.path.PathBuilder;
import dev.keyturn.pki.x509.Cert;
import dev.keyturn.procedure.Procedure;
import dev.keyturn.procedure.model.Pause;
import dev.keyturn.procedure.model.PauseException;
import dev.keyturn.store.Sections;
import dev.keyturn.store.Transaction;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Consumer;

/**
 * The five steps. A rollback is the same steps with the two CAs exchanged. Every drive begins with the second, which finds
 * nothing to do unless a file has been changed back or a node has joined meanwhile.
 */
public final class Rollover {
    static final int STEPS = 5;

    private final CertRun run;
    private final CaTransition cas;
    private final OwnTls own;
    private final boolean reverse;
    private final List<Cert> target;
    private final List<Cert> source;

    Rollover(CertRun run) {
        this.run = run;
        this.cas = run.now().cas();
        this.own = new OwnTls(run.now().cluster());
        this.reverse = run.now().reverse();
        this.target = cas.target(reverse);
        this.source = cas.target(!reverse);
    }

    /** Takes the first step, which is written together with the journal. */
    static Procedure.Beginning<CertRotation> begin(String id, CertPlan plan, Sections preferences, Instant now) {
        CertRequest request = plan.request();
        Authorities authorities = preferences.get(Authorities.SECTION);
        Authority next = request.authority() != null
                ? authorities.choose(request.authority(), null)
                : Authority.create(
                        plan.cluster(), nameFor(plan.cluster(), request), Keys.generate(), lifetimeFor(request), now);
        OwnTls own = new OwnTls(plan.cluster());
        CaTransition cas = new CaTransition(
                Certificates.join(plan.old()),
                next.sha256(),
                next.top().pem(),
                CrossSignedCa.build(authorities, plan.old(), next, now)
                        .map(Cert::pem)
                        .orElse(""),
                own.trustPem(preferences),
                own.certificate(preferences).orElse(null));
        return new Procedure.Beginning<>(CertRotation.begin(id, plan, cas, now), draft -> {
            draft.change(
                    Authorities.SECTION,
                    all -> all.with(next.placed(requireNonNullElse(next.cluster(), plan.cluster()), plan.old())));
            own.retrust(draft, cas, true, true);
            Optional.ofNullable(request.stolen())
                    .ifPresent(node -> StolenNodes.add(draft, plan.cluster(), new NodePattern(node)));
            plan.barred().forEach(token -> JoinTokens.revoke(draft, token, now));
        });
    }

    /** Returns the cluster's CAs for nodes that renew by themselves, which must keep step with a rollover. */
    public static RenewalService.Course course(Sections preferences, String cluster) {
        CertRotations records = new CertRotations(preferences);
        List<Cert> saved = Certificates.split(new OwnTls(cluster).trustPem(preferences));
        List<Cert> retired = records.all().stream()
                .filter(each ->
                        each.cluster().equals(cluster) && each.kind() == CertRotation.Kind.CA && each.step() == STEPS)
                .flatMap(each -> each.cas().target(!each.reverse()).stream()
                        .filter(ca -> !each.finished() || !saved.contains(ca)))
                .toList();
        return records.rollover(cluster)
                .map(rollover -> {
                    CaTransition cas = rollover.cas();
                    boolean last = rollover.step() == STEPS;
                    return new RenewalService.Course(
                            last ? cas.target(rollover.reverse()) : cas.both(),
                            retired,
                            rollover.has(CertRotation.Mark.NEW_SIGNS) ? cas.fresh() : cas.old(),
                            last ? List.of() : cas.bridge());
                })
                .orElseGet(() -> new RenewalService.Course(saved, retired, List.of(), List.of()));
    }

    static String nameFor(String cluster, CertRequest request) {
        return request.authorityName().isEmpty() ? PlainText.shorten(cluster, 50) + " CA" : request.authorityName();
    }

    static Duration lifetimeFor(CertRequest request) {
        return requireNonNullElse(request.authorityLifetime(), Authority.LIFETIME);
    }

    Consumer<Transaction> drive() {
        run.commit(edit -> {}, draft -> own.retrust(draft, cas, true, true));
        pass(2, "Every node is to trust both CAs.", (leaf, chain) -> true);
        if (reverse
                && (has(CertRotation.Mark.HANDED_OUT) || has(CertRotation.Mark.CLIENTS_MOVED))
                && !has(CertRotation.Mark.CLIENTS_BACK)) {
            throw new KeyturnException(
                    ErrorCode.CLIENTS_GO_BACK,
                    "every node trusts both CAs, and outside clients may depend on the new one",
                    "have each trust both CAs and use its old certificate again");
        }
        if (!reverse
                && cas.bridge().stream().noneMatch(each -> each.isValidAt(run.clock.instant()))
                && !has(CertRotation.Mark.CLIENTS_TRUST)
                && !has(CertRotation.Mark.NEW_SIGNS)) {
            throw new KeyturnException(
                    ErrorCode.CLIENTS_NEED_BUNDLE,
                    "every node trusts both CAs, and is about to serve a certificate that only the new one vouches for",
                    "give every outside client and every colleague the bundle of both");
        }
        String fromTarget = " from the " + word(true) + " CA.";
        pass(
                3,
                "Every node is to have a certificate" + fromTarget,
                (leaf, chain) -> leaf.role() == CertNode.Role.CLIENT || isFromTarget(chain));
        pass(4, "Client certificates are to be" + fromTarget, (leaf, chain) -> isFromTarget(chain));
        moveOwnCertificate();
        warnOfUnproven();
        if (!reverse && !has(CertRotation.Mark.CLIENTS_MOVED)) {
            throw new KeyturnException(
                    ErrorCode.OUTSIDE_CLIENTS,
                    "every node has a certificate from the new CA, and the old CA is about to be removed"
                            + (run.now().aftermath() == null ? "" : "; the stolen key works until then") + leftBehind(),
                    "give every outside client and every colleague the new bundle and, where it signs in with a certificate, a new one");
        }
        NodePass last = pass(
                5,
                "The " + word(false) + " CA is to be removed.",
                (leaf, chain) -> isFromTarget(chain) && Collections.disjoint(chain, cas.bridge()));
        last.lookAgain();
        if (run.now().aftermath() != null) {
            new Lockout(run).complete();
        }
        return this::conclude;
    }

    private NodePass pass(int step, String status, BiPredicate<CertNode.Leaf, List<Cert>> accepts) {
        run.cancellation.check();
        boolean first = run.now().step() < step;
        if (step == 2 && run.now().nodes().stream().anyMatch(NodeProgress::unsettled)) {
            run.recount();
            NodePass.rescue(run);
        }
        ClusterNodes.Census census = run.recount();
        if (first) {
            run.commit(edit -> {
                edit.begin(step);
                if (step == 3 && reverse) {
                    edit.marks.remove(CertRotation.Mark.NEW_SIGNS);
                } else if (step == 3) {
                    edit.marks.add(CertRotation.Mark.NEW_SIGNS);
                }
            });
        }
        run.doing(
                run.now().step() == step
                        ? "Step " + step + " of " + STEPS + ". " + status
                        : "Checking the earlier steps.");
        admit(census);
        NodePass.requireAllUp(run, census);
        CertGoal goal = new CertGoal(
                (reverse ? "undo-" : "step-") + step,
                target,
                step == STEPS ? source : List.of(),
                cas.both(),
                accepts,
                chain -> step == 2 ? run.authorities().signerOf(chain, source, run.clock.instant()) : signer(chain),
                cas.bridge(),
                reverse && step > 2);
        NodePass pass = new NodePass(run, goal, step < run.now().step());
        pass.carryOut();
        return pass;
    }

    /** A node that has joined since is added, and its paths are shown before anything is written to them. */
    private void admit(ClusterNodes.Census census) {
        CertRequest request = run.now().request();
        PlanDraft draft = new PlanDraft(run.fleet(), census, request, run.preferences, run.clock);
        RolloverPlanner planner = new RolloverPlanner(draft);
        // The journal has the way to each node, so a rollback can mend a cluster that no longer answers.
        if (!reverse) {
            draft.checkGaps();
        }
        planner.checkQuorum();
        Set<NodeId> known = run.now().allSites().stream().map(CertNode::id).collect(toSet());
        List<CertNode> unknown = draft.sites().stream()
                .filter(site -> !known.contains(site.id()))
                .toList();
        List<CertNode> joined = planner.choose(draft.inspect(unknown), cas.both());
        List<Blocker> open = Blocker.open(draft.blockers(), request.accepted());
        if (!open.isEmpty()) {
            throw new KeyturnException(
                    open.get(0).code(), open.get(0).message(), open.get(0).remedy());
        }
        if (!joined.isEmpty()) {
            List<String> files = RolloverPlanner.files(joined, RolloverPlanner::allFiles);
            Pause question = new Pause(
                    ErrorCode.NEW_NODES,
                    "nodes have joined since the plan was made, with these files: " + String.join("; ", files),
                    "check these paths, since Keyturn will replace those files; or leave the nodes out (--without NODES)");
            if (!run.hasConsentTo(question)) {
                throw new PauseException(question);
            }
            run.commit(edit -> joined.forEach(site -> edit.nodes.add(NodeProgress.of(site, List.of()))));
        }
    }

    private void warnOfUnproven() {
        List<String> unproven = run.now().nodes().stream()
                .filter(node -> node.result() == Result.DELIVERED)
                .map(node -> node.site().name())
                .toList();
        if (!unproven.isEmpty()) {
            run.warn(
                    "No handshake shows that " + PlainText.few(unproven) + " has loaded the " + word(true)
                            + " CA. One that has not is locked out after the last step: look for the reload in its log, or restart it.");
        }
    }

    private void moveOwnCertificate() {
        List<Cert> chain = Certificates.split(
                own.certificate(run.preferences).map(CertifiedKey::chainPem).orElse(""));
        if (chain.isEmpty() || isFromTarget(chain) || !PathBuilder.leadsTo(chain, source)) {
            return;
        }
        CertifiedKey next = Optional.ofNullable(cas.ownCertificate())
                .filter(before ->
                        reverse && Certificates.split(before.chainPem()).get(0).isValidAt(run.clock.instant()))
                .or(() -> signer(chain)
                        .map(authority ->
                                run.successorOf(chain.get(0), authority).forClient()))
                .orElseThrow(() -> new KeyturnException(
                        ErrorCode.NO_AUTHORITY,
                        "Keyturn cannot reissue its own client certificate",
                        "give it one from the " + word(true) + " CA ('keyturn cluster update')"));
        String moved = "Moved Keyturn's own client certificate to the " + word(true) + " CA";
        run.commit(edit -> {}, run.activity("certificate-issued", moved).andThen(draft -> own.identify(draft, next)));
    }

    /** The CA that is left behind keeps its key, and is no longer the cluster's. */
    private void conclude(Transaction draft) {
        String cluster = run.now().cluster();
        own.retrust(draft, cas, reverse, !reverse);
        List<Authority> all = new ArrayList<>();
        for (Authority each : draft.get(Authorities.SECTION).all()) {
            if (PathBuilder.leadsTo(each.chain(), target)) {
                List<Cert> beside = each.others().stream()
                        .filter(ca -> !source.contains(ca))
                        .toList();
                all.add(each.placed(requireNonNullElse(each.cluster(), cluster), beside));
            } else {
                boolean left = PathBuilder.leadsTo(each.chain(), source) && cluster.equals(each.cluster());
                all.add(left ? each.placed(null, each.others()) : each);
            }
        }
        draft.change(Authorities.SECTION, before -> new Authorities(List.copyOf(all)));
    }

    private Optional<Authority> signer(List<Cert> present) {
        Authorities authorities = run.authorities();
        if (!reverse) {
            return authorities.find(cas.next());
        }
        Instant now = run.clock.instant();
        return authorities
                .signerOf(present, target, now)
                .filter(each -> each.isTrustedBy(target, now))
                .or(() -> authorities.trustedBy(run.now().cluster(), target, now));
    }

    private boolean isFromTarget(List<Cert> chain) {
        List<Cert> unbridged =
                chain.stream().filter(each -> !cas.bridge().contains(each)).toList();
        return run.authorities().leadsTo(unbridged, target);
    }

    private boolean has(CertRotation.Mark mark) {
        return run.now().has(mark);
    }

    private String word(boolean isTarget) {
        return isTarget == reverse ? "old" : "new";
    }

    private String leftBehind() {
        List<String> places = SignedCertificates.all(run.preferences).stream()
                .filter(entry -> entry.chain().get(0).isValidAt(run.clock.instant())
                        && entry.isUnder(source)
                        && !entry.isUnder(target))
                .map(SignedCertificates.Entry::place)
                .toList();
        return places.isEmpty()
                ? ""
                : ". Keyturn signed these with the old CA, and has not reissued them: " + PlainText.few(places);
    }
}
