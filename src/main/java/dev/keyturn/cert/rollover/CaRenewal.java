package dev.keyturn.cert.rollover;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.PlainText;
import dev.keyturn.cert.authority.Authorities;
import dev.keyturn.cert.authority.Authority;
import dev.keyturn.cert.journal.CaTransition;
import dev.keyturn.cert.journal.CertPlan;
import dev.keyturn.cert.journal.CertRequest;
import dev.keyturn.cert.journal.CertRotation;
import dev.keyturn.cert.nodes.CertNode;
import dev.keyturn.cert.renewal.CertRun;
import dev.keyturn.cert.renewal.InspectedNode;
import dev.keyturn.cert.renewal.OwnCertificate;
import dev.keyturn.cert.renewal.PlanDraft;
import dev.keyturn.cert.renewal.Renewal;
import dev.keyturn.pki.file.Certificates;
import dev.keyturn.pki.x509.Cert;
import dev.keyturn.procedure.Procedure;
import dev.keyturn.procedure.model.Plan;
import dev.keyturn.store.Sections;
import dev.keyturn.store.Transaction;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Gives a CA new dates under the same key and subject, and takes it to every node together with a new certificate. Whatever it
 * has signed stays valid, so the nodes can go in any order.
 */
public final class CaRenewal {
    /** A later certificate that Keyturn has already is taken as it is, if it has this long to go. */
    private static final Duration LONG_ENOUGH = Duration.ofDays(90);

    private CaRenewal() {}

    public static CertPlan plan(PlanDraft draft) {
        draft.request.caution().ifPresent(draft::warn);
        draft.census.gaps().forEach(draft::skip);
        draft.fleet.blindSpot().ifPresent(gap -> draft.skip(new NotChecked("nodes", gap.message())));
        draft.checkLeftOut();
        draft.checkConflicts(List.of());
        RolloverPlanner planner = new RolloverPlanner(draft);
        List<InspectedNode> found = draft.inspectToRenew(draft.sites());
        List<Cert> inUse = planner.oldOf(found);
        draft.checkThefts(inUse);
        Optional<Authority> authority = choose(draft.authorities(), inUse, draft.request);
        if (authority.isEmpty()) {
            if (draft.blockers().isEmpty()) {
                blockWithout(draft, inUse);
            }
            return draft.finish(List.of(), List.of(), List.of(), List.of());
        }
        Instant now = draft.clock.instant();
        Cert root = authority.get().top();
        boolean ready = isRenewedAlready(authority.get(), inUse, draft.request, now);
        List<Cert> old = inUse.stream()
                .filter(ca -> ca.isTwinOf(root) && !(ready && ca.equals(root)))
                .toList();
        Instant end = ready ? root.notAfter() : now.plus(Rollover.lifetimeFor(draft.request));
        if (!ready && !authority.get().isRenewable()) {
            draft.block(
                    ErrorCode.NO_AUTHORITY,
                    "Keyturn does not have the key of the root '" + root.name() + "'",
                    "import that root with its key or, once it has been issued again where its key is, with a sign command ('keyturn ca import')");
        } else if (!end.isAfter(endOf(old)) || end.isBefore(now.plus(Duration.ofDays(1)))) {
            draft.block(
                    ErrorCode.NO_AUTHORITY,
                    "'" + root.name() + "' lasts until " + PlainText.time(endOf(old))
                            + " already, and would gain nothing",
                    "give it a longer lifetime (--lifetime D)");
        }
        List<CertNode> nodes =
                found.stream().map(node -> planner.filesOf(node, old)).toList();
        draft.checkHealth(found);
        draft.warn("Outside clients and colleagues need the renewed CA file"
                + (endOf(old).isBefore(now)
                        ? " at once, since their copy has expired."
                        : " by " + PlainText.time(endOf(old)) + ", when their copy ends."));
        List<Plan.Step> steps = new ArrayList<>();
        steps.add(new Plan.Step(
                "CA",
                (ready
                                ? "Take '" + root.name() + "' as Keyturn has it"
                                : "Sign '" + root.name() + "' again with its own key")
                        + ", until " + PlainText.time(end) + ". Keyturn trusts that in place of the old one."));
        new OwnCertificate(draft.preferences, draft.fleet.saved.name(), endOf(old), draft.clock)
                .step()
                .ifPresent(steps::add);
        steps.add(
                new Plan.Step(
                        "nodes",
                        "Put it in place of the old one on every node, give the node a new key and certificate, and reload it."));
        RolloverPlanner.files(nodes, RolloverPlanner::allFiles)
                .forEach(line -> steps.add(new Plan.Step("nodes", line)));
        return draft.finish(nodes, steps, old, List.of());
    }

    /** Renews the CA in the same write as the journal's start. */
    static Procedure.Beginning<CertRotation> begin(String id, CertPlan plan, Sections preferences, Instant now) {
        Authority present = choose(preferences.get(Authorities.SECTION), plan.old(), plan.request())
                .orElseThrow(() -> new KeyturnException(
                        ErrorCode.NO_AUTHORITY, "the CA has been removed since the plan was made", "import it again"));
        Cert root = isRenewedAlready(present, plan.old(), plan.request(), now)
                ? present.top()
                : present.signer().renew(present.top(), now.plus(Rollover.lifetimeFor(plan.request())));
        OwnTls own = new OwnTls(plan.cluster());
        CaTransition cas = new CaTransition(
                Certificates.join(plan.old()),
                present.under(root).sha256(),
                root.pem(),
                "",
                own.trustPem(preferences),
                null);
        return new Procedure.Beginning<>(
                CertRotation.begin(id, plan, cas, now).marked(CertRotation.Mark.NEW_SIGNS), draft -> {
                    draft.change(Authorities.SECTION, all -> all.under(root));
                    own.exchange(draft, root);
                });
    }

    /** After a rollback Keyturn still has the later certificate, since another cluster may have been given it. */
    static Consumer<Transaction> drive(CertRun run) {
        CaTransition cas = run.now().cas();
        boolean reverse = run.now().reverse();
        List<Cert> latest = cas.target(reverse).stream().max(Comparator.comparing(Cert::notAfter)).stream()
                .toList();
        return Renewal.drive(run, endOf(cas.old()), goal -> goal.exchanging(cas.target(!reverse), latest))
                .andThen(draft -> new OwnTls(run.now().cluster()).exchange(draft, latest.get(0)));
    }

    /** Of the CAs that the nodes use, it is the one that ends first, unless the request names another. */
    private static Optional<Authority> choose(Authorities authorities, List<Cert> inUse, CertRequest request) {
        List<Authority> offered = request.authority() == null
                ? authorities.all()
                : List.of(authorities.choose(request.authority(), null));
        return inUse.stream()
                .sorted(Comparator.comparing(Cert::notAfter))
                .flatMap(ca -> offered.stream()
                        .filter(each -> each.top().isTwinOf(ca))
                        .max(Comparator.comparing((Authority each) -> each.top().notAfter())
                                .thenComparing(Authority::isRenewable))
                        .stream())
                .findFirst();
    }

    private static boolean isRenewedAlready(Authority authority, List<Cert> inUse, CertRequest request, Instant now) {
        Cert root = authority.top();
        return request.authorityLifetime() == null
                && root.isValidAt(now.plus(LONG_ENOUGH))
                && inUse.stream()
                        .anyMatch(ca -> ca.isTwinOf(root) && ca.notAfter().isBefore(root.notAfter()));
    }

    private static void blockWithout(PlanDraft draft, List<Cert> inUse) {
        if (inUse.isEmpty()) {
            draft.block(
                    ErrorCode.NO_FILE_CERTIFICATE,
                    "no node has a certificate from a CA that Keyturn can see",
                    "give Keyturn host access, or name the nodes ('keyturn cluster update --offline --node NAME=ADDRESS')");
        } else {
            draft.block(
                    ErrorCode.NO_AUTHORITY,
                    (draft.request.authority() == null
                                    ? "Keyturn does not have the key of "
                                    : "the nodes do not use that CA, but ")
                            + PlainText.few(inUse, ca -> "'" + ca.name() + "'"),
                    "import that CA with its key ('keyturn ca import'), which works although it has expired");
        }
    }

    private static Instant endOf(List<Cert> twins) {
        return twins.stream().map(Cert::notAfter).min(Comparator.naturalOrder()).orElseThrow();
    }
}
