package dev.keyturn.procedure;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keyturn.activity.Activity;
import dev.keyturn.base.BlockedException;
import dev.keyturn.base.Blocker;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.consul.kv.ClaimApi;
import dev.keyturn.pki.file.Certificates;
import dev.keyturn.procedure.model.State;
import dev.keyturn.procedure.model.Status;
import dev.keyturn.store.Preferences;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.logging.Level;
import java.util.logging.Logger;

/** Tells colleagues' workstations, through Consul's KV, what this one is rotating. Where that cannot be done, the work goes on. */
public final class Claims {
    /** A claim on the gossip key has this in place of a token. */
    public static final String GOSSIP_KEY = "gossip-key";

    private static final Logger LOG = Logger.getLogger(Claims.class.getName());

    private final Procedures procedures;
    private final Preferences preferences;
    private final Clock clock;
    private final String who;
    private final String workstation;

    /**
     * The tokens that a procedure is about.
     *
     * @param insist goes on although a colleague came first, as is needed to put a token back
     */
    public record Request(ConsulCluster cluster, List<String> accessors, boolean insist) {}

    Claims(Procedures procedures, Preferences preferences, Clock clock, String who) {
        this.procedures = procedures;
        this.preferences = preferences;
        this.clock = clock;
        this.who = who;
        this.workstation = Certificates.sha256((who + preferences.folder().path()).getBytes(UTF_8))
                .substring(0, 16);
    }

    public List<ClaimApi.Claim> ofOthers(ConsulCluster cluster) {
        return cluster.claims().all().stream()
                .filter(claim -> !claim.workstation().equals(workstation))
                .toList();
    }

    /** Removes a colleague's record, and nothing else. */
    public void clear(ConsulCluster cluster, ClaimApi.Claim claim) {
        cluster.claims().remove(claim.id(), claim.datacenter());
        preferences.update(draft -> Activity.add(
                draft,
                new Activity.Entry(
                        clock.instant(),
                        cluster.name(),
                        "claim-cleared",
                        "Cleared the record of rotation " + claim.id() + " by " + claim.who(),
                        null)));
    }

    public static Blocker blocker(ClaimApi.Claim claim) {
        return new Blocker(
                ErrorCode.COLLEAGUE_ROTATING,
                claim.who() + " is rotating " + (claim.tokens().contains(GOSSIP_KEY) ? "the gossip key" : "this token")
                        + " (" + claim.id() + ", " + claim.phase() + " as of " + PlainText.time(claim.updated()) + ")",
                "ask them; if that rotation has been given up, clear its record under Rotations, or with: keyturn rotation clear "
                        + PlainText.shellWord(claim.id()));
    }

    /** Keeps the claim up to date while the work runs, and withdraws it once nothing of it is unfinished. */
    void holding(Optional<Request> wanted, Execution<?> execution, Runnable work) {
        if (wanted.isEmpty()) {
            work.run();
            return;
        }
        Request request = wanted.get();
        String id = execution.journal().leadId();
        Consumer<State> announce = state -> attempt(() -> request.cluster()
                .claims()
                .write(id, who, workstation, request.accessors(), state.word(), clock.instant()));
        // Each rotation has two tokens.
        boolean alone = request.accessors().size() == 2;
        State first = alone ? State.ISSUING : State.RUNNING;
        announce.accept(first);
        AtomicReference<State> told = new AtomicReference<>(first);
        try {
            requireFirst(id, request);
            execution.wrapListener(listener -> new OutageListener(request.cluster(), listener, status -> {
                State state = alone || status.state() == State.PAUSED || status.state() == State.TRIAL
                        ? status.state()
                        : first;
                if (!status.isFinished() && state != told.getAndSet(state)) {
                    announce.accept(state);
                }
            }));
            work.run();
        } finally {
            withdrawIfOver(request.cluster(), id);
        }
    }

    void withdrawIfOver(ConsulCluster cluster, String id) {
        attempt(() -> {
            if (isOver(id)) {
                cluster.claims().remove(id, "");
            }
        });
    }

    /** Of two that write at the same moment, the later one finds the earlier. What a crash here left behind is cleared on the way. */
    private void requireFirst(String id, Request request) {
        List<ClaimApi.Claim> all = new ArrayList<>();
        attempt(() -> all.addAll(request.cluster().claims().all()));
        Optional<ClaimApi.Claim> own =
                all.stream().filter(claim -> claim.id().equals(id)).findFirst();
        for (ClaimApi.Claim other : all) {
            if (other.workstation().equals(workstation)) {
                if (!other.id().equals(id) && isOver(other.id()) && !procedures.isLocked(other.id())) {
                    attempt(() -> request.cluster().claims().remove(other.id(), other.datacenter()));
                }
            } else if (!request.insist()
                    && !Collections.disjoint(other.tokens(), request.accessors())
                    && own.filter(mine -> mine.datacenter().equals(other.datacenter()) && mine.order() < other.order())
                            .isEmpty()) {
                throw new BlockedException(List.of(blocker(other)));
            }
        }
    }

    private boolean isOver(String id) {
        return procedures.unfinished().stream()
                .noneMatch(each -> each.id().equals(id)
                        && (each.members().isEmpty() || !each.members().stream().allMatch(Status::isFinished)));
    }

    private static void attempt(Runnable call) {
        try {
            call.run();
        } catch (KeyturnException e) {
            LOG.log(Level.WARNING, "colleagues could not be told", e);
        }
    }
}
