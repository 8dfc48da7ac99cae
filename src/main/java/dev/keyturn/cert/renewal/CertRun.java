package dev.keyturn.cert.renewal;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Cancellation;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.Result;
import dev.keyturn.cert.authority.Authorities;
import dev.keyturn.cert.authority.Authority;
import dev.keyturn.cert.journal.CertRotation;
import dev.keyturn.cert.journal.CertRotations;
import dev.keyturn.cert.journal.ClusterFingerprint;
import dev.keyturn.cert.journal.Consent;
import dev.keyturn.cert.journal.NodeProgress;
import dev.keyturn.cert.nodes.CertNode;
import dev.keyturn.cert.nodes.ClusterNodes;
import dev.keyturn.cert.nodes.NodeCertificates;
import dev.keyturn.cluster.saved.NodePattern;
import dev.keyturn.pki.x509.Cert;
import dev.keyturn.procedure.Change;
import dev.keyturn.procedure.Execution;
import dev.keyturn.procedure.Steps;
import dev.keyturn.procedure.model.Pause;
import dev.keyturn.procedure.model.Plan;
import dev.keyturn.procedure.model.Resumption;
import dev.keyturn.store.Preferences;
import dev.keyturn.store.Transaction;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Takes a renewal or a rollover forward or back. It has the journal, and the way to the cluster. */
public final class CertRun implements Steps<CertRotation> {
    /** The window keeps ticking nodes off while the administrator installs their files. */
    private static final Duration ATTENDED_PATIENCE = Duration.ofHours(1);

    public final Preferences preferences;
    public final Clock clock;

    public final Cancellation cancellation;
    private final Execution<CertRotation> execution;
    private final CertRotation atStart;
    private final OldKeys oldKeys;
    private final Function<CertRun, Consumer<Transaction>> work;
    private @Nullable ClusterNodes fleet;

    /** The work returns what is to be written together with its end. */
    public CertRun(
            Preferences preferences,
            OldKeys oldKeys,
            Execution<CertRotation> execution,
            Function<CertRun, Consumer<Transaction>> work) {
        this.preferences = preferences;
        this.clock = oldKeys.clock();

        this.oldKeys = oldKeys;
        this.execution = execution;
        this.atStart = execution.atStart();
        this.cancellation = execution.cancellation();
        this.work = work;
    }

    public CertRotation now() {
        return execution.journal();
    }

    /** Returns how long to watch for nodes that have yet to move, or null for the usual time. */
    public @Nullable Duration patience() {
        return execution.resumption().attended()
                ? ATTENDED_PATIENCE
                : execution.resumption().nodes().patience();
    }

    public ClusterNodes fleet() {
        if (fleet == null) {
            fleet = oldKeys.fleets().apply(now().cluster());
        }
        return fleet;
    }

    NodeCertificates look(CertNode site) {
        return fleet().look(site.ports());
    }

    /** Connects anew, with the CAs and the client certificate that Keyturn has now, and finds the way to each node again. */
    public ClusterNodes.Census recount() {
        close();
        ClusterNodes.Census census = census();
        Set<String> servers = ClusterFingerprint.of(census);
        if (!servers.isEmpty()) {
            note(edit -> edit.landmarks = servers);
        }
        note(edit -> edit.nodes.replaceAll(each -> each.with(each.site().reachedBy(fleet().ports(each.site())))));
        return census;
    }

    /** One that is about to start has just been planned, and counts the nodes as its first step. */
    @Override
    public void requireSameCluster() {
        try {
            if (preferences.find(CertRotations.TABLE, now().id()).isPresent()) {
                census();
            }
        } catch (KeyturnException e) {
            // Any other failure is met again by the work, and pauses that.
            if (e.code() == ErrorCode.OTHER_CLUSTER) {
                throw e;
            }
        }
    }

    private ClusterNodes.Census census() {
        ClusterNodes.Census census = fleet().census(now().sites().stream()
                .map(site -> new NodePattern(site.machine().name()))
                .toList());
        ClusterFingerprint.requireSameCluster(now(), census, fleet().savedRoots());
        return census;
    }

    /** Returns whether this drive began at that very pause, with the administrator's consent to it. */
    public boolean hasConsentTo(Pause pause) {
        return pause.equals(atStart.pause())
                && Consent.askedBy(pause)
                        .filter(consent -> consent.isGivenIn(execution.resumption()))
                        .isPresent();
    }

    /** The administrator's word is about the files that had been exported by then. */
    boolean isConfirmed(CertNode site, String goal) {
        return Consent.confirmedNodes(execution.resumption()).stream().anyMatch(pattern -> pattern.matches(site.id()))
                && atStart.nodes().stream().anyMatch(node -> node.site().id().equals(site.id()) && node.awaits(goal));
    }

    /** Takes what is unhealthy now for granted, if the administrator has just accepted that. */
    private void tolerate() {
        if (execution.resumption().acceptedBlockers().contains(ErrorCode.CLUSTER_UNHEALTHY)) {
            recount();
            Set<String> troubles = fleet().troubles().keySet();
            commit(edit -> edit.tolerated.addAll(troubles));
        }
    }

    public Authorities authorities() {
        return preferences.get(Authorities.SECTION);
    }

    public void doing(String status) {
        execution.doing(status);
    }

    public void commit(Consumer<CertRotation.Edit> change) {
        commit(change, draft -> {});
    }

    public void commit(Consumer<CertRotation.Edit> change, Consumer<Transaction> alongside) {
        execution.commit(change(change).with(alongside));
    }

    void commit(CertNode site, UnaryOperator<NodeProgress> change, Consumer<Transaction> alongside) {
        commit(edit -> edit.node(site, change), alongside);
    }

    public void note(Consumer<CertRotation.Edit> change) {
        execution.record(change(change).edit());
    }

    public void note(CertNode site, UnaryOperator<NodeProgress> change) {
        note(edit -> edit.node(site, change));
    }

    public void warn(String warning) {
        note(edit -> edit.warnings.add(warning));
    }

    public RenewedCertificate successorOf(Cert present, Authority authority) {
        return new RenewedCertificate(present, authority, now().request(), preferences, clock);
    }

    public Consumer<Transaction> activity(String action, String message) {
        return execution.activity(action, message);
    }

    /** It gets past a pause that needs consent only if the administrator has given that. */
    @Override
    public Change<CertRotation> resume(Resumption resumption) {
        Optional<CertRotation.Mark> said = Optional.ofNullable(atStart.pause())
                .filter(this::hasConsentTo)
                .map(pause -> switch (pause.code()) {
                    case CLIENTS_NEED_BUNDLE -> CertRotation.Mark.CLIENTS_TRUST;
                    case OUTSIDE_CLIENTS -> CertRotation.Mark.CLIENTS_MOVED;
                    case CLIENTS_GO_BACK -> CertRotation.Mark.CLIENTS_BACK;
                    default -> null;
                });
        return change(edit -> {
                    amend(edit, resumption);
                    said.ifPresent(edit.marks::add);
                })
                .remarking(said.isPresent() ? ", with the word that outside clients are ready" : "");
    }

    @Override
    public Change<CertRotation> turnBack(Resumption resumption) {
        return change(edit -> {
            amend(edit, resumption);
            edit.begin(1);
        });
    }

    @Override
    public List<Plan> preview(Resumption resumption) {
        throw new BadInputException("--plan is for the holders of tokens", "leave it out for certificates");
    }

    @Override
    public boolean run() {
        now().nodes().stream()
                .filter(node ->
                        now().reverse() != atStart.reverse() || now().request().leavesOut(node.site()))
                .forEach(node -> ManualInstall.withdraw(atStart, node));
        tolerate();
        execution.finish(Change.<CertRotation>none().with(work.apply(this)));
        return true;
    }

    @Override
    public List<NotChecked> cleanUp() {
        return oldKeys.delete(now());
    }

    private Change<CertRotation> change(Consumer<CertRotation.Edit> change) {
        return Change.of(rotation -> rotation.edit(clock.instant(), change));
    }

    private static void amend(CertRotation.Edit edit, Resumption change) {
        edit.request = edit.request.amended(change);
        List<CertNode> sites = edit.nodes.stream().map(NodeProgress::site).toList();
        for (NodePattern pattern : Consent.confirmedNodes(change)) {
            if (sites.stream().noneMatch(site -> site.byHand() && pattern.matches(site.id()))) {
                throw new BadInputException(
                        "no node that is served by hand matches '" + pattern + "'", "only those can be confirmed");
            }
        }
        for (CertNode site : sites) {
            if (edit.request.leavesOut(site)) {
                edit.node(site, each -> each.with(Result.FAILED, "left out"));
                edit.warnings.add(site.name() + " was left out, and keeps the files that it has.");
            }
        }
    }

    @Override
    public void close() {
        if (fleet != null) {
            fleet.close();
            fleet = null;
        }
    }
}
