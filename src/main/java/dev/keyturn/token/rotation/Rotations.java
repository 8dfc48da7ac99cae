package dev.keyturn.token.rotation;

import dev.keyturn.activity.Activity;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Secret;
import dev.keyturn.base.Ticker;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.consul.kv.ClaimApi;
import dev.keyturn.gossip.GossipProcedure;
import dev.keyturn.host.Workstation;
import dev.keyturn.procedure.Change;
import dev.keyturn.procedure.Procedures;
import dev.keyturn.procedure.model.Pause;
import dev.keyturn.procedure.model.ProgressListener;
import dev.keyturn.procedure.model.State;
import dev.keyturn.procedure.model.Status;
import dev.keyturn.store.Preferences;
import dev.keyturn.token.edit.EditProcedure;
import dev.keyturn.token.journal.Rotation;
import dev.keyturn.token.journal.RotationContext;
import dev.keyturn.token.journal.RotationRecords;
import dev.keyturn.token.journal.RotationRun;
import dev.keyturn.token.journal.Timeouts;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/** What token rotations offer besides what every procedure has: their plans, their secrets, revocations and restores. */
public final class Rotations {
    final Procedures procedures;
    final RotationProcedure procedure = new RotationProcedure(this);
    private final Function<String, ConsulCluster> connect;
    private final Function<ConsulCluster, RotationContext> surround;
    private final Preferences preferences;
    private final Clock clock;

    public Rotations(
            Procedures procedures,
            Preferences preferences,
            Function<String, ConsulCluster> connect,
            Workstation workstation,
            Supplier<List<Path>> usualPlaces,
            Clock clock,
            Ticker ticker,
            Timeouts pace) {
        this.procedures = procedures;
        this.preferences = preferences;
        this.connect = connect;
        this.clock = clock;
        this.surround = cluster -> new RotationContext(
                cluster,
                preferences,
                procedures.claims(),
                workstation,
                usualPlaces.get(),
                clock,
                ticker,
                pace,
                new Object());
        procedures.register(procedure);
        procedures.register(new BatchProcedure(this));
        procedures.register(new EditProcedure(this::connect));
        procedures.register(new GossipProcedure(this::connect));
    }

    public RotationRecords records() {
        return new RotationRecords(preferences);
    }

    public InterruptedTrials interruptedTrials() {
        return new InterruptedTrials(this);
    }

    public Revocations leaks() {
        return new Revocations(this);
    }

    /** Returns what other workstations say that they are rotating. */
    public List<ClaimApi.Claim> ofColleagues(String cluster) {
        return asking(cluster, around -> procedures.claims().ofOthers(around.cluster()));
    }

    public void clear(String cluster, ClaimApi.Claim claim) {
        try (ConsulCluster live = connect.apply(cluster)) {
            procedures.claims().clear(live, claim);
        }
    }

    /** Returns the secret that the holders are to have: the successor's, or in a rollback the old one. This is recorded. */
    public Secret revealSecret(String id) {
        Rotation rotation = records().choose(id);
        Secret secret = rotation.token(rotation.incoming()).secret();
        if (secret.isEmpty()) {
            throw new KeyturnException(
                    ErrorCode.SECRET_ERASED,
                    "the secrets of rotation " + rotation.id() + " have been erased",
                    "read the token from Consul, or with 'keyturn cluster secret' if Keyturn signs in with it");
        }
        if (!rotation.issued() || rotation.removed().contains(rotation.incoming())) {
            throw new KeyturnException(
                    ErrorCode.NOT_ISSUED,
                    rotation.incoming().words() + " of rotation " + rotation.id() + " does not work yet",
                    "resume the rotation first");
        }
        preferences.update(draft -> {
            RotationRecords.reveal(draft, rotation.id());
            Activity.add(
                    draft,
                    new Activity.Entry(
                            clock.instant(),
                            rotation.cluster(),
                            "secret-revealed",
                            "Gave out the secret of " + rotation.incoming().words() + " of " + rotation.quotedTitle(),
                            rotation.id()));
        });
        return secret;
    }

    public RotationContext around(ConsulCluster cluster) {
        return surround.apply(cluster);
    }

    /** The caller closes the cluster. */
    RotationContext connect(String cluster) {
        return around(connect.apply(cluster));
    }

    public <T> T asking(String cluster, Function<RotationContext, T> work) {
        try (ConsulCluster live = connect.apply(cluster)) {
            return work.apply(surround.apply(live));
        }
    }

    /** Runs work that cannot wait for the checks of a resume, under the rotation's lock. */
    public <T> T alone(
            RotationContext around, Rotation rotation, ProgressListener listener, Function<RotationRun, T> work) {
        return procedures.alone(
                procedure, rotation, listener, execution -> work.apply(new RotationRun(around, execution)));
    }

    /** Ends the grace period of a rotation, or of a batch's. A resume then starts the trial. */
    public void approve(String id) {
        Status status = procedures.choose(id);
        if (status.state() != State.WAITING) {
            throw new KeyturnException(
                    ErrorCode.NOT_WAITING,
                    status.name() + " is " + status.standing(procedures.isDriven(status)) + ", and in no grace period",
                    "'keyturn rotation show " + status.id() + "' says what it needs");
        }
        for (Status each : status.members().isEmpty() ? List.of(status) : status.members()) {
            procedures.alone(procedure, (Rotation) each.journal(), ProgressListener.NONE, execution -> {
                GracePeriod.approve(execution);
                return each;
            });
        }
    }

    /** Pauses a waiting rotation, or those of a batch, whose new token is gone or has been taken out of a holder. Returns how it stands then. */
    public Status checkWaiting(Status status) {
        return asking(status.cluster(), around -> {
            around.cluster().freeze();
            for (Status each : status.members().isEmpty() ? List.of(status) : status.members()) {
                Rotation known = (Rotation) each.journal();
                known.requireSameCluster(around.cluster().identity());
                alone(around, known, ProgressListener.NONE, run -> {
                    Optional<Pause> found = run.now().state() == State.WAITING
                            ? run.execution.attempt(() -> GracePeriod.checkAgain(run))
                            : Optional.empty();
                    found.filter(pause ->
                                    pause.code() == ErrorCode.HOLDER_FAILED || pause.code() == ErrorCode.TOKEN_GONE)
                            .ifPresent(pause -> run.execution.pause(pause, Change.none()));
                    return found;
                });
            }
            return procedures.choose(status.id());
        });
    }
}
