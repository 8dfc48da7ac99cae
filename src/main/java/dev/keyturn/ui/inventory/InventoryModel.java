package dev.keyturn.ui.inventory;

import static java.util.Objects.requireNonNull;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.cert.inventory.ExpiryThresholds;
import dev.keyturn.cert.inventory.Inventory;
import dev.keyturn.cert.inventory.scan.ScanContext;
import dev.keyturn.cert.journal.CertStatus;
import dev.keyturn.ui.common.BackgroundTask;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.Session;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.Stream;
import javafx.application.Platform;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.ReadOnlyBooleanProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.beans.value.ObservableBooleanValue;
import org.jspecify.annotations.Nullable;

/** Holds the last scan of everything, and runs the next in the background. */
public final class InventoryModel {
    private static final Duration REFRESH = Duration.ofHours(1);

    public final ObjectProperty<Inventory> inventory = new SimpleObjectProperty<>(Inventory.NONE);
    /** Holds the part that belongs to the chosen cluster, or to none. */
    public final ObjectProperty<Inventory> chosen = new SimpleObjectProperty<>(Inventory.NONE);

    final ObjectProperty<ScanContext.Progress> progress = new SimpleObjectProperty<>(new ScanContext.Progress(0, 0));
    final ObjectProperty<Optional<KeyturnException>> failure = new SimpleObjectProperty<>(Optional.empty());

    private final Session session;
    private final BackgroundTask loading = new BackgroundTask();
    private final BackgroundTask scanning = new BackgroundTask();
    private final BackgroundTask narrowing = new BackgroundTask();
    private Cancellation cancellation = new Cancellation();
    private Instant lastStart;

    public InventoryModel(Session session) {
        this.session = session;
        this.lastStart = session.now();
        Views.onChange(
                () -> {
                    Inventory all = inventory.get();
                    String cluster = session.cluster.get();
                    narrowing.start(
                            () -> all.ofCluster(cluster), chosen::set, reason -> failure.set(Optional.of(reason)));
                },
                inventory,
                session.cluster);
        Stream.of(session.clusters, session.hosts, session.watched, session.signed)
                .forEach(source -> source.subscribe(this::reload));
        // What the nodes serve has changed by the time that a renewal or a rollover comes to rest.
        session.procedures
                .map(all -> all.stream()
                        .anyMatch(each ->
                                each.status() instanceof CertStatus && !each.isFinished() && !each.needsAttention()))
                .subscribe((before, running) -> {
                    if (!running) {
                        scan();
                    }
                });
        session.minute.subscribe((before, now) -> {
            if (Duration.between(lastStart, now).compareTo(REFRESH) >= 0
                    && !scanning.running().get()) {
                scan();
            }
        });
        reload();
    }

    ObservableBooleanValue busy() {
        return loading.running().or(scanning.running()).or(narrowing.running());
    }

    public ReadOnlyBooleanProperty scanning() {
        return scanning.running();
    }

    public boolean hasSources() {
        return !session.clusterNames().isEmpty()
                || !session.watched.get().all().isEmpty()
                || !session.signed.get().isEmpty();
    }

    public void scan() {
        cancel();
        if (!hasSources()) {
            return;
        }
        Cancellation own = new Cancellation();
        cancellation = own;
        lastStart = session.now();
        failure.set(Optional.empty());
        progress.set(new ScanContext.Progress(0, 0));
        AtomicReference<ScanContext.@Nullable Progress> unshown = new AtomicReference<>();
        Consumer<ScanContext.Progress> report = step -> {
            if (unshown.getAndSet(step) == null) {
                Platform.runLater(() -> progress.set(requireNonNull(unshown.getAndSet(null))));
            }
        };
        scanning.start(
                () -> session.workspace.expiries().scan(null, null, ExpiryThresholds.USUAL, report, own),
                found -> {
                    loading.cancel();
                    inventory.set(found);
                },
                reason -> failure.set(Optional.of(reason)));
    }

    public void cancel() {
        cancellation.cancel();
        scanning.cancel();
    }

    private void reload() {
        scan();
        loading.start(
                () -> session.workspace.expiries().last(), inventory::set, reason -> failure.set(Optional.of(reason)));
    }
}
