package dev.keyturn.cert.inventory.scan;

import dev.keyturn.base.Cancellation;
import dev.keyturn.cert.inventory.ExpiryThresholds;
import dev.keyturn.cert.inventory.check.ScanCollector;
import dev.keyturn.net.FanOut;
import dev.keyturn.net.probe.TlsProbe;
import dev.keyturn.pki.file.SystemRoots;
import dev.keyturn.pki.x509.Cert;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Holds what every source of one scan shares: how to probe, when to judge, and how far it has come. */
public final class ScanContext {
    final TlsProbe prober;
    private final ExpiryThresholds horizon;
    private final Cancellation cancellation;

    private final Map<String, String> environment;
    private final Consumer<Progress> listener;
    private @Nullable List<Cert> systemRoots;
    private int done;
    private int total;

    /** Counts nodes and addresses. The total grows as clusters tell their nodes. */
    public record Progress(int done, int total) {}

    public ScanContext(
            Map<String, String> environment,
            Duration timeout,
            ExpiryThresholds horizon,
            Consumer<Progress> listener,
            Cancellation cancellation) {
        this.environment = environment;
        this.prober = new TlsProbe(timeout, cancellation);
        this.horizon = horizon;
        this.listener = listener;
        this.cancellation = cancellation;
    }

    synchronized List<Cert> systemRoots() {
        if (systemRoots == null) {
            systemRoots = SystemRoots.read(environment);
        }
        return systemRoots;
    }

    ScanCollector survey(String scope) {
        return new ScanCollector(scope, horizon, cancellation);
    }

    /** Returns the results in the items' order. */
    <T, R> List<R> each(List<T> items, Function<T, R> work) {
        count(0, items.size());
        return FanOut.map(items, TlsProbe.WIDTH, item -> {
            cancellation.check();
            R result = work.apply(item);
            count(1, 0);
            return result;
        });
    }

    private synchronized void count(int finished, int more) {
        done += finished;
        total += more;
        listener.accept(new Progress(done, total));
    }
}
