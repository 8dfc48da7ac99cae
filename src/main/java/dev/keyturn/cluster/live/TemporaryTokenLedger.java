package dev.keyturn.cluster.live;

import dev.keyturn.store.Preferences;
import dev.keyturn.store.Section;
import dev.keyturn.store.file.FileLease;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Keeps each {@link TemporaryToken} in the preferences while it is out, so that what a crash leaves on the cluster is deleted later. */
public record TemporaryTokenLedger(Preferences preferences) {
    private static final Section<Loans> SECTION = new Section<>("loans", Loans.class, new Loans(List.of()));

    /** This section of the preferences holds the loans that are out. */
    public record Loans(List<Lent> all) {}

    /** Names a token and its policy, which may or may not exist yet. */
    public record Lent(String cluster, String accessor, String policy) {}

    /** Records a loan before anything is made for it. No Keyturn collects it while the lease is held. */
    FileLease enter(ConsulCluster cluster, Lent lent) {
        collect(cluster);
        FileLease inUse = FileLease.acquire(lockOf(lent), Duration.ZERO).orElseThrow();
        try {
            change(all -> all.add(lent));
        } catch (RuntimeException e) {
            inUse.close();
            throw e;
        }
        return inUse;
    }

    /** Reads only the preferences, and asks no server. */
    public boolean hasAny(String cluster) {
        return !of(cluster).isEmpty();
    }

    /** Deletes what was lent on this cluster by a Keyturn that is no longer at work on it. */
    public void collect(ConsulCluster cluster) {
        for (Lent lent : of(cluster.name())) {
            FileLease.acquire(lockOf(lent), Duration.ZERO).ifPresent(abandoned -> takeBack(cluster, lent, abandoned));
        }
    }

    private List<Lent> of(String cluster) {
        return preferences.get(SECTION).all.stream()
                .filter(each -> each.cluster.equals(cluster))
                .toList();
    }

    /** Deletes the token and its policy, and ends the lease. If that fails, the loan stays for {@link #collect}. */
    void takeBack(ConsulCluster cluster, Lent lent, FileLease lease) {
        try (lease) {
            cluster.acl().delete(lent.accessor);
            cluster.acl().deletePolicy(lent.policy);
            change(all -> all.remove(lent));
            // No later loan has this lock's name, so its file may go while it is held.
            lockOf(lent).toFile().delete();
        }
    }

    private void change(Consumer<List<Lent>> edit) {
        preferences.update(draft -> draft.change(SECTION, loans -> {
            List<Lent> all = new ArrayList<>(loans.all);
            edit.accept(all);
            return new Loans(List.copyOf(all));
        }));
    }

    private Path lockOf(Lent lent) {
        return preferences.folder().lockFile(lent.policy);
    }
}
