package dev.keyturn.cluster.live;

import dev.keyturn.store.Preferences;
import dev.keyturn.store.Section;
import dev.keyturn.store.file.FileLease;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** Keeps each {@link TemporaryToken} in the preferences while it is out, so that what a crash leaves on the cluster is deleted later. */
public record TemporaryTokenLedger(Preferences preferences) implements TemporaryToken.Ledger {
    private static final Section<Loans> SECTION = new Section<>("loans", Loans.class, new Loans(List.of()));

    /** This section of the preferences holds the loans that are out. */
    public record Loans(List<Lent> all) {}

    /** Names a token and its policy, which may or may not exist yet. */
    public record Lent(String cluster, String accessor, String policy) {}

    @Override
    public Entry enter(ConsulCluster cluster, String accessor, String policy) {
        collect(cluster);
        Lent lent = new Lent(cluster.name(), accessor, policy);
        FileLease inUse = FileLease.acquire(lockOf(lent), Duration.ZERO).orElseThrow();
        try {
            preferences.update(draft -> draft.change(
                    SECTION,
                    loans -> new Loans(
                            Stream.concat(loans.all.stream(), Stream.of(lent)).toList())));
        } catch (RuntimeException e) {
            inUse.close();
            throw e;
        }
        return new Entry() {
            @Override
            public void strikeOut() {
                forget(lent);
            }

            @Override
            public void close() {
                inUse.close();
            }
        };
    }

    /** Reads only the preferences, and asks no server. */
    public boolean hasAny(String cluster) {
        return !of(cluster).isEmpty();
    }

    /** Deletes what was lent on this cluster by a Keyturn that is no longer at work on it. */
    public void collect(ConsulCluster cluster) {
        for (Lent lent : of(cluster.name())) {
            FileLease.acquire(lockOf(lent), Duration.ZERO).ifPresent(abandoned -> {
                try (abandoned) {
                    cluster.acl().delete(lent.accessor);
                    cluster.acl().deletePolicy(lent.policy);
                    forget(lent);
                }
            });
        }
    }

    private List<Lent> of(String cluster) {
        return preferences.get(SECTION).all.stream()
                .filter(each -> each.cluster.equals(cluster))
                .toList();
    }

    /** No later loan has this lock's name, so its file may go while it is held. */
    private void forget(Lent lent) {
        preferences.update(draft -> draft.change(
                SECTION,
                loans -> new Loans(
                        loans.all.stream().filter(each -> !each.equals(lent)).toList())));
        lockOf(lent).toFile().delete();
    }

    private Path lockOf(Lent lent) {
        return preferences.folder().lockFile(lent.policy);
    }
}
