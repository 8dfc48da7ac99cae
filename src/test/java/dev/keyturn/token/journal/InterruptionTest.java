package dev.keyturn.token.journal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keyturn.app.Workspace;
import dev.keyturn.app.wiring.Wiring;
import dev.keyturn.base.Cancellation;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.WriteObserver;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Exhaustive;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.OnSharedConsul;
import dev.keyturn.lab.RawConsul;
import dev.keyturn.net.FanOut;
import dev.keyturn.net.tls.ConnectionException;
import dev.keyturn.procedure.model.ProgressListener;
import dev.keyturn.procedure.model.Resumption;
import dev.keyturn.procedure.model.State;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.plan.RotationPlan;
import dev.keyturn.token.plan.RotationRequest;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Stops a rotation dead before and after each of its writes, to the journal, the cluster or a holder, and has a fresh
 * Keyturn finish or undo it. The three agents are lanes that share the moments between them.
 */
class InterruptionTest extends OnSharedConsul {
    private static final List<String> LANES = List.of("s1", "c1", "c2");
    private static final Duration TRIAL = Duration.ofMillis(100);

    /** Not an exception, so that no handler takes it for a failure to tidy up after. */
    private static final class Crash extends Error {}

    /**
     * Names each moment, and from the fatal one on lets nothing more be written, as if the process had been killed.
     * How many results are journalled depends on timing, so a journal write is named by the other write before it.
     */
    private static final class Killer implements WriteObserver {
        final List<String> moments = new ArrayList<>();
        private final Map<String, Integer> counts = new HashMap<>();
        private final String fatal;
        private String lastOther = "the start";
        private String current;
        private boolean unnamed;

        Killer(String fatal) {
            this.fatal = fatal;
        }

        @Override
        public synchronized void before(String write) {
            boolean journal = write.equals("preferences");
            // Nothing is recovered from the record for colleagues, so only its first write and its removal count.
            unnamed = write.startsWith("PUT /v1/kv/keyturn/")
                    && counts.merge("claims", 1, Integer::sum) > 1
                    && !moments.contains(fatal);
            if (unnamed) {
                return;
            }
            String kind = journal
                    ? "preferences since " + lastOther
                    : write.replaceFirst("^(file|\\w+ /v1/(txn|kv|\\w+/token)).*", "$1");
            current = kind + " #" + counts.merge(kind, 1, Integer::sum);
            lastOther = journal ? lastOther : current;
            pass("before " + current);
        }

        @Override
        public synchronized void after(String write) {
            if (!unnamed) {
                pass("after " + current);
            }
        }

        private void pass(String moment) {
            if (!moments.contains(fatal)) {
                moments.add(moment);
            }
            if (moments.contains(fatal)) {
                throw new Crash();
            }
        }
    }

    /** One token, held by an agent, a file, a key and a command. */
    private final class Estate {
        final String node;
        final String description = name + " " + UUID.randomUUID();
        final String key;
        final Path file;
        final Path written;
        final RawConsul.Token old;

        Estate(String node) {
            this.node = node;
            old = consul.agentToken(description, node);
            key = "interrupted/" + node;
            api.put("kv/" + key, old.secret());
            file = admin.file(node + ".token", old.secret());
            written = admin.file(node + ".written", old.secret());
        }

        Rotation rotate(Workspace workspace) {
            Stream<String> holders = Stream.of("agent@" + node, "file:" + file, "kv:" + key, "run:cat > " + written);
            RotationPlan plan = workspace
                    .tokens()
                    .plan(
                            "lab",
                            RotationRequest.of(
                                    old.accessor(), holders.map(Holder::parse).toList(), TRIAL));
            return (Rotation) workspace
                    .procedures()
                    .start(plan, Resumption.AS_IT_IS, ProgressListener.NONE, Cancellation.never())
                    .journal();
        }

        Optional<Rotation> journal() {
            return fresh().rotations().records().all().stream()
                    .filter(each -> each.involves(old.accessor()))
                    .findFirst();
        }

        /** Whenever it stops, the journal knows every token there is, and each holder's secret works. */
        void assertNothingLost(String moment) {
            Optional<Rotation> journal = journal();
            Set<String> known = new HashSet<>(Set.of(old.accessor()));
            journal.ifPresent(rotation -> known.add(rotation.successor().accessor()));
            assertThat(api.accessorsDescribed(description))
                    .as(moment)
                    .isNotEmpty()
                    .isSubsetOf(known);
            assertThat(held())
                    .as(moment)
                    .allMatch(secret ->
                            api.as(secret).call("GET", "acl/token/self", null).status() == 200);
        }

        void assertOnly(String accessor, Rotation rotation, State state, String moment) {
            assertThat(rotation.state()).as(moment + ": " + rotation.pause()).isEqualTo(state);
            assertThat(api.accessorsDescribed(description)).as(moment).containsExactly(accessor);
            assertThat(held()).as(moment).containsOnly(api.secretOf(accessor));
            assertThat(api.markers()).as(moment).doesNotContain(rotation.markerKey());
        }

        List<String> held() {
            return List.of(consul.slot(node, "agent"), Io.read(file), api.value(key), Io.read(written));
        }
    }

    @Test
    @Exhaustive
    void resumeFinishesFromEveryMoment() {
        atEveryMoment((estate, killer) -> estate.rotate(dying(killer)), (estate, moment) -> {
            Rotation done = estate.journal().map(this::resume).orElseGet(() -> estate.rotate(fresh()));
            estate.assertOnly(done.successor().accessor(), done, State.DONE, moment);
        });
    }

    @Test
    @Exhaustive
    void rollbackRestoresFromEveryMoment() {
        atEveryMoment((estate, killer) -> estate.rotate(dying(killer)), this::rollBack);
    }

    @Test
    @Exhaustive
    void aRollbackThatIsItselfInterruptedGoesOnFromEveryMoment() {
        atEveryMoment(
                (estate, killer) -> {
                    String id = estate.rotate(fresh()).id();
                    dying(killer)
                            .procedures()
                            .rollback(id, Resumption.AS_IT_IS, ProgressListener.NONE, Cancellation.never());
                },
                this::rollBack);
    }

    @Test
    void aLostReplyToAnyWriteCostsNothing() {
        Estate estate = new Estate("c1");
        Set<String> lost = ConcurrentHashMap.newKeySet();
        Workspace lossy = dying(new WriteObserver() {
            @Override
            public void before(String write) {}

            @Override
            public void after(String write) {
                if (write.contains("/v1/") && !write.contains("/agent/") && lost.add(write)) {
                    throw new ConnectionException(ErrorCode.UNREACHABLE, "the reply was lost", "", List.of());
                }
            }
        });
        Rotation done = estate.rotate(lossy);
        estate.assertOnly(done.successor().accessor(), done, State.DONE, "lost replies");
        assertThat(lost.toString())
                .contains("PUT /v1/acl/token ", "PUT /v1/kv/", "PUT /v1/txn", "DELETE /v1/acl/token/");
        lost.clear();
        estate.assertOnly(
                estate.old.accessor(),
                (Rotation) lossy.procedures()
                        .rollback(done.id(), Resumption.AS_IT_IS, ProgressListener.NONE, Cancellation.never())
                        .journal(),
                State.ROLLED_BACK,
                "lost replies");
    }

    private void atEveryMoment(BiConsumer<Estate, Killer> doomed, BiConsumer<Estate, String> recover) {
        Set<String> known = ConcurrentHashMap.newKeySet();
        Queue<String> waiting = new ConcurrentLinkedQueue<>(Collections.nCopies(LANES.size(), "never"));
        Set<String> survived = ConcurrentHashMap.newKeySet();
        FanOut.forEach(LANES, node -> {
            for (String moment = waiting.poll(); moment != null; moment = waiting.poll()) {
                Estate estate = new Estate(node);
                Killer killer = new Killer(moment);
                try {
                    doomed.accept(estate, killer);
                } catch (Crash crash) {
                    estate.assertNothingLost(moment);
                    recover.accept(estate, moment);
                    survived.add(moment);
                }
                // Each write encrypts every journal that is kept.
                estate.journal().ifPresent(over -> fresh().procedures().forget(over.id(), false));
                // Every run may come by a moment that none before it had.
                killer.moments.stream().filter(known::add).forEach(waiting::add);
            }
        });
        System.out.println("Recovered from a crash at " + survived.size() + " moments");
        for (String write : List.of(
                "preferences",
                "PUT /v1/acl/token",
                "PUT /v1/kv",
                "file",
                "PUT /v1/txn",
                "PUT /v1/agent/token",
                "command",
                "DELETE /v1/acl/token")) {
            assertThat(survived)
                    .anyMatch(moment -> moment.startsWith("before " + write))
                    .anyMatch(moment -> moment.startsWith("after " + write));
        }
    }

    private void rollBack(Estate estate, String moment) {
        estate.journal()
                .ifPresentOrElse(
                        rotation -> estate.assertOnly(
                                estate.old.accessor(),
                                (Rotation) fresh().procedures()
                                        .rollback(
                                                rotation.id(),
                                                Resumption.AS_IT_IS,
                                                ProgressListener.NONE,
                                                Cancellation.never())
                                        .journal(),
                                State.ROLLED_BACK,
                                moment),
                        () -> assertThat(estate.held()).containsOnly(estate.old.secret()));
    }

    private Rotation resume(Rotation rotation) {
        return (Rotation) fresh().procedures()
                .resume(rotation.id(), Resumption.AS_IT_IS, ProgressListener.NONE, Cancellation.never())
                .journal();
    }

    private Workspace fresh() {
        return admin.workspace();
    }

    private Workspace dying(WriteObserver observer) {
        Wiring usual = admin.wiring();
        return Workspace.open(
                new Wiring(
                        usual.environment(),
                        usual.folder(),
                        usual.clock(),
                        usual.ticker(),
                        usual.timeout(),
                        usual.pace(),
                        usual.work(),
                        observer,
                        List.of()),
                Admin.PASSPHRASE);
    }
}
