package dev.keyturn.join.renewal;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.Durations;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.file.OutputFolder;
import dev.keyturn.host.Workstation;
import dev.keyturn.join.node.NodeFolder;
import dev.keyturn.pki.x509.Cert;
import dev.keyturn.store.file.FileLease;
import java.time.Clock;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;

/**
 * Installs what a source has, and runs the reload command. That a reload is owed is on disk before the files change, so a crash
 * between the two does not lose it.
 *
 * @param reload empty for none
 */
public record CertificateRenewer(
        CertificateSource source,
        OutputFolder folder,
        String reload,
        Workstation machine,
        Clock clock,
        Cancellation cancellation,
        Consumer<String> progress) {
    private static final Duration COMMAND_LIMIT = Duration.ofMinutes(2);

    /** Returns whether the files were changed. */
    public boolean once(boolean force) {
        Optional<CertificateSource.Update> update;
        try {
            update = source.fetch(force, cancellation);
        } catch (KeyturnException e) {
            if (!cancellation.isCancelled() && folder.has(owed())) {
                exclusively(this::reloadIfOwed);
            }
            throw e;
        }
        if (update.isPresent() || folder.has(owed())) {
            exclusively(() -> {
                update.ifPresent(this::install);
                reloadIfOwed();
            });
        }
        return update.isPresent();
    }

    /** Returns only when it is cancelled, with the number of changes. No failure ends it, and none touches the files. */
    public int watch(boolean force) {
        int changes = 0;
        int failures = 0;
        Optional<Cert> first = source.current();
        while (!cancellation.isCancelled()) {
            try {
                try {
                    boolean changed = once(force && source.current().equals(first));
                    changes += changed ? 1 : 0;
                    if (changed
                            && source.due()
                                    .filter(due -> due.isBefore(clock.instant()))
                                    .isPresent()) {
                        throw new KeyturnException(
                                ErrorCode.ALREADY_DUE,
                                "the new certificate is due for renewal already",
                                "compare this machine's clock with the listener's, and see when the CA ends");
                    }
                    failures = 0;
                    source.awaitChange(cancellation);
                } catch (KeyturnException e) {
                    cancellation.check();
                    Duration pause = RenewalSchedule.retry(++failures, source.current(), ThreadLocalRandom.current());
                    tell("Trying again in " + Durations.format(pause) + ": " + e.messageAndHint() + ".");
                    cancellation.pause(pause);
                }
            } catch (Cancellation.CancelledException e) {
                break;
            }
        }
        return changes;
    }

    private void install(CertificateSource.Update update) {
        if (!reload.isEmpty()) {
            folder.write(owed(), "");
        }
        update.install().run();
        tell("Installed a certificate that lasts until "
                + PlainText.time(update.leaf().notAfter()) + ".");
    }

    private void reloadIfOwed() {
        if (!reload.isEmpty() && folder.has(owed())) {
            machine.runToEnd(reload, COMMAND_LIMIT).require("the reload command", ErrorCode.RELOAD_FAILED);
            folder.delete(owed());
        }
    }

    private void exclusively(Runnable work) {
        String lock = NodeFolder.NOTES + "/" + source.name() + ".lock";
        try (FileLease lease = new NodeFolder(folder).lock(lock, COMMAND_LIMIT, "renewing")) {
            work.run();
        }
    }

    private String owed() {
        return NodeFolder.NOTES + "/" + source.name() + ".reload-owed";
    }

    private void tell(String text) {
        progress.accept(PlainText.time(clock.instant()) + " " + text);
    }
}
