package dev.keyturn.rotation;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.consul.ClaimApi;
import dev.keyturn.consul.Permission;
import dev.keyturn.pki.Certificates;
import dev.keyturn.procedure.BlockedException;
import dev.keyturn.procedure.Blocker;
import dev.keyturn.procedure.Drivers;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Stream;

/** Tells colleagues' workstations, through Consul's KV, what this one is rotating. Where that cannot be done, the rotation goes on. */
final class Claims {
    private static final Logger LOG = Logger.getLogger(Claims.class.getName());

    private final Surroundings around;
    private final String who;
    private final String workstation;

    Claims(Surroundings around) {
        this.around = around;
        this.who = around.workstation().whoAmI();
        this.workstation = Certificates.sha256(
                        (who + around.preferences().folder().path()).getBytes(UTF_8))
                .substring(0, 16);
    }

    List<ClaimApi.Claim> ofOthers() {
        return around.cluster().claims().all().stream()
                .filter(claim -> !claim.workstation().equals(workstation))
                .toList();
    }

    void check(String accessor, Findings findings) {
        for (ClaimApi.Claim claim : ofOthers()) {
            if (claim.tokens().contains(accessor)) {
                findings.add(blocker(claim));
            } else {
                findings.warn(claim.who() + " is rotating other tokens (" + claim.id() + ", " + claim.phase()
                        + "). Each trial may pause on the other's damage.");
            }
        }
        if (!around.cluster()
                .only("")
                .lacking(List.of(Permission.write("key", ClaimApi.PREFIX + "rotations/")))
                .isEmpty()) {
            findings.warn("Colleagues cannot be told of this rotation: Keyturn's token lacks key:write on "
                    + ClaimApi.PREFIX + ".");
        }
    }

    /**
     * Keeps the claim up to date while the work runs, and withdraws it once nothing of it is unfinished.
     *
     * @param insist go on although a colleague came first, as is needed to put a token back
     */
    <T> T holding(
            String id,
            List<Rotation> rotations,
            boolean insist,
            RotationListener listener,
            Function<RotationListener, T> work) {
        List<String> tokens = rotations.stream()
                .flatMap(each ->
                        Stream.of(each.old().accessor(), each.successor().accessor()))
                .toList();
        Consumer<String> announce = phase -> attempt(() -> around.cluster()
                .claims()
                .write(id, who, workstation, tokens, phase, around.clock().instant()));
        String first = rotations.size() == 1 ? Rotation.State.ISSUING.word() : "running";
        announce.accept(first);
        AtomicReference<String> told = new AtomicReference<>(first);
        try {
            requireFirst(id, tokens, insist);
            return work.apply(OutageNews.of(around.cluster(), new RotationListener() {
                @Override
                public void changed(Rotation rotation) {
                    String phase = rotations.size() == 1
                                    || rotation.state() == Rotation.State.PAUSED
                                    || rotation.state() == Rotation.State.TRIAL
                            ? rotation.state().word()
                            : first;
                    if (!rotation.isFinished() && !phase.equals(told.getAndSet(phase))) {
                        announce.accept(phase);
                    }
                    listener.changed(rotation);
                }

                @Override
                public void doing(String status) {
                    listener.doing(status);
                }
            }));
        } finally {
            withdrawIfOver(id);
        }
    }

    void withdrawIfOver(String id) {
        attempt(() -> {
            if (isOver(id)) {
                around.cluster().claims().remove(id, "");
            }
        });
    }

    /** Of two that write at the same moment, the later one finds the earlier. What a crash here left behind is cleared on the way. */
    private void requireFirst(String id, List<String> tokens, boolean insist) {
        List<ClaimApi.Claim> all = new ArrayList<>();
        attempt(() -> all.addAll(around.cluster().claims().all()));
        Optional<ClaimApi.Claim> own =
                all.stream().filter(claim -> claim.id().equals(id)).findFirst();
        for (ClaimApi.Claim other : all) {
            if (other.workstation().equals(workstation)) {
                if (!other.id().equals(id)
                        && isOver(other.id())
                        && !new Drivers(around.preferences().folder()).isDriven(other.id())) {
                    attempt(() -> around.cluster().claims().remove(other.id(), other.datacenter()));
                }
            } else if (!insist
                    && !Collections.disjoint(other.tokens(), tokens)
                    && own.filter(mine -> mine.datacenter().equals(other.datacenter()) && mine.order() < other.order())
                            .isEmpty()) {
                throw new BlockedException(List.of(blocker(other)));
            }
        }
    }

    private boolean isOver(String id) {
        return around.preferences().get(RotationRecords.SECTION).unfinished().stream()
                .noneMatch(each -> each.leadId().equals(id));
    }

    private static Blocker blocker(ClaimApi.Claim claim) {
        return new Blocker(
                Blocker.Code.COLLEAGUE_ROTATING,
                claim.who() + " is rotating this token (" + claim.id() + ", " + claim.phase() + " as of "
                        + PlainText.time(claim.updated()) + ")",
                "ask them; if that rotation has been given up, clear its record under Rotations, or with: keyturn rotation clear "
                        + PlainText.shellWord(claim.id()));
    }

    private static void attempt(Runnable call) {
        try {
            call.run();
        } catch (KeyturnException e) {
            LOG.log(Level.WARNING, "colleagues could not be told", e);
        }
    }
}
