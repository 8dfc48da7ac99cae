package dev.keyturn.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Secret;
import dev.keyturn.base.WriteObserver;
import dev.keyturn.lab.Admin;
import dev.keyturn.store.file.StateFolder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WriteGroupsTest {
    private static final Secret PASSPHRASE = Secret.of("a passphrase");
    private static final Section<Integer> COUNT = new Section<>("count", Integer.class, 0);
    private static final int WAITING = 12;

    @TempDir
    Path home;

    private final AtomicInteger writes = new AtomicInteger();
    private final List<Thread> threads = new CopyOnWriteArrayList<>();
    private final List<Object> outcomes = new CopyOnWriteArrayList<>();
    private int failingWrite;

    @Test
    void changesThatWaitDuringAWriteShareTheNextAndEachIsOnDiskWhenItReturns() {
        queueBehindAWrite(i -> false);

        assertThat(writes).hasValue(2);
        assertThat(outcomes).hasSize(WAITING).containsOnly(WAITING + 1);
    }

    @Test
    void aChangeThatThrowsLeavesNothingAndHarmsNoOther() {
        queueBehindAWrite(i -> i == 0 || i == WAITING - 1);

        assertThat(outcomes).filteredOn("refused"::equals).hasSize(2);
        assertThat(outcomes).containsOnly("refused", WAITING - 1);
    }

    @Test
    void aWriteThatFailsIsReportedToItsWholeGroup() {
        failingWrite = 2;
        Preferences preferences = queueBehindAWrite(i -> false);

        assertThat(outcomes).hasSize(WAITING).containsOnly("disk full");
        assertThat(preferences.get(COUNT)).isOne();
        preferences.update(draft -> draft.change(COUNT, count -> count + 1));
        assertThat(onDisk()).isEqualTo(2);
    }

    private Preferences queueBehindAWrite(IntPredicate refuses) {
        AtomicReference<Preferences> opened = new AtomicReference<>();
        opened.set(Preferences.open(new StateFolder(home), PASSPHRASE, Admin.CHEAP, new WriteObserver() {
            @Override
            public void before(String write) {
                if (writes.incrementAndGet() == 1) {
                    IntStream.range(0, WAITING).forEach(i -> enqueue(opened.get(), refuses.test(i)));
                } else if (writes.get() == failingWrite) {
                    throw new KeyturnException(ErrorCode.STATE_FOLDER, "disk full", "");
                }
            }

            @Override
            public void after(String write) {}
        }));
        opened.get().update(draft -> draft.change(COUNT, count -> count + 1));
        await().until(() -> threads.stream().noneMatch(Thread::isAlive));
        return opened.get();
    }

    private void enqueue(Preferences preferences, boolean refuse) {
        Thread thread = new Thread(() -> {
            try {
                preferences.update(draft -> {
                    int seen = preferences.get(COUNT);
                    draft.change(COUNT, count -> seen + 1);
                    if (refuse) {
                        throw new BadInputException("refused", "");
                    }
                });
                outcomes.add(onDisk());
            } catch (KeyturnException e) {
                outcomes.add(e.getMessage());
            }
        });
        threads.add(thread);
        thread.start();
        await().pollInterval(Duration.ofMillis(2)).until(() -> thread.getState() == Thread.State.WAITING);
    }

    private int onDisk() {
        return Preferences.open(new StateFolder(home), PASSPHRASE, Admin.CHEAP, WriteObserver.logging())
                .get(COUNT);
    }
}
