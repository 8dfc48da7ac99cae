package dev.keyturn.ui.common;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.renewal.CertListener;
import dev.keyturn.renewal.CertRotation;
import dev.keyturn.rotation.Rotation;
import dev.keyturn.rotation.RotationListener;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.stream.Stream;
import javafx.application.Platform;
import org.jspecify.annotations.Nullable;

/** The rotations that this window drives. They outlive the page that started them, and the window's lock. */
public final class Drives {
    private final Set<Drive> running = ConcurrentHashMap.newKeySet();
    private final Runnable changed;
    private final Consumer<Runnable> reloadThen;

    private final class Drive implements RotationListener, CertListener {
        final Cancellation cancellation = new Cancellation();
        final CompletableFuture<Boolean> ended = new CompletableFuture<>();
        final AtomicBoolean drawPending = new AtomicBoolean();
        final Consumer<String> identified;
        /** By ID. A batch has several. */
        final Map<String, Rotation> latest = new ConcurrentHashMap<>();

        volatile @Nullable CertRotation certificates;

        volatile String doing = "";

        Drive(@Nullable Rotation known, Consumer<String> identified) {
            Optional.ofNullable(known).ifPresent(rotation -> latest.put(rotation.id(), rotation));
            this.identified = identified;
        }

        @Override
        public void changed(Rotation rotation) {
            boolean first = latest.isEmpty();
            latest.put(rotation.id(), rotation);
            draw();
            if (first) {
                Platform.runLater(() -> identified.accept(rotation.leadId()));
            }
        }

        @Override
        public void changed(CertRotation rotation) {
            boolean first = certificates == null;
            certificates = rotation;
            draw();
            if (first) {
                Platform.runLater(() -> identified.accept(rotation.id()));
            }
        }

        boolean leads(String id) {
            return Stream.ofNullable(certificates)
                            .anyMatch(rotation -> rotation.id().equals(id))
                    || latest.values().stream()
                            .limit(1)
                            .anyMatch(rotation -> rotation.leadId().equals(id));
        }

        @Override
        public void doing(String status) {
            doing = status;
            draw();
        }

        /** A thousand agents reporting at once cost one redraw. */
        private void draw() {
            if (!drawPending.getAndSet(true)) {
                Platform.runLater(() -> {
                    drawPending.set(false);
                    changed.run();
                });
            }
        }
    }

    Drives(Runnable changed, Consumer<Runnable> reloadThen) {
        this.changed = changed;
        this.reloadThen = reloadThen;
    }

    /**
     * Drives a rotation, or the batch that it is in, until it ends or pauses.
     *
     * @param known null for a new one, whose ID is then told to {@code identified}
     */
    public void drive(
            @Nullable Rotation known,
            BiFunction<RotationListener, Cancellation, Rotation> work,
            Consumer<String> identified,
            Consumer<KeyturnException> refused) {
        Drive drive = new Drive(known, identified);
        run(drive, () -> drive.changed(work.apply(drive, drive.cancellation)), refused);
    }

    /** The same for a renewal or a rollover. */
    public void driveCertificates(
            @Nullable CertRotation known,
            BiFunction<CertListener, Cancellation, CertRotation> work,
            Consumer<String> identified,
            Consumer<KeyturnException> refused) {
        Drive drive = new Drive(null, identified);
        drive.certificates = known;
        run(drive, () -> drive.changed(work.apply(drive, drive.cancellation)), refused);
    }

    private void run(Drive drive, Runnable work, Consumer<KeyturnException> refused) {
        running.add(drive);
        changed.run();
        // The live record stays until the stored one has been read, so that the view never steps back.
        Runnable retire = () -> reloadThen.accept(() -> {
            running.remove(drive);
            changed.run();
        });
        new Job()
                .run(
                        () -> {
                            try {
                                work.run();
                            } finally {
                                drive.ended.complete(true);
                            }
                        },
                        retire,
                        failure -> {
                            retire.run();
                            refused.accept(failure);
                        });
    }

    /** By {@link Rotation#leadId}. */
    public void pause(String id) {
        running.stream().filter(drive -> drive.leads(id)).forEach(drive -> drive.cancellation.cancel());
    }

    public boolean isBusy() {
        return running.stream().anyMatch(drive -> !drive.ended.isDone());
    }

    /** Pauses them all, and blocks until each has put back what it had removed. */
    public void pauseAllAndWait() {
        running.forEach(drive -> drive.cancellation.cancel());
        running.forEach(drive -> drive.ended.join());
    }

    Stream<RotationStatus> live() {
        return running.stream()
                .flatMap(drive -> drive.latest.values().stream()
                        .map(rotation -> new RotationStatus(rotation, RotationStatus.Driver.THIS_WINDOW, drive.doing)));
    }

    Stream<CertStatus> liveCertificates() {
        return running.stream()
                .flatMap(drive -> Stream.ofNullable(drive.certificates)
                        .map(rotation -> new CertStatus(rotation, RotationStatus.Driver.THIS_WINDOW, drive.doing)));
    }
}
