package dev.keyturn;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.Threads;
import dev.keyturn.cert.inventory.ExpiryThresholds;
import dev.keyturn.cert.inventory.Inventory;
import dev.keyturn.cert.inventory.export.JsonExport;
import dev.keyturn.cert.inventory.scan.ScanContext;
import dev.keyturn.cert.inventory.scan.TargetScan;
import dev.keyturn.cert.inventory.source.ScanTarget;
import dev.keyturn.demo.SimulatedCluster;
import dev.keyturn.pki.x509.Cert;
import dev.keyturn.ui.StartupTour;
import java.io.PrintWriter;
import java.io.Writer;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** Inspects a port, and runs the demo with nobody at the window. The installer archives the classes that this loads. */
public final class Rehearsal {
    private Rehearsal() {}

    public static void main(String[] arguments) {
        inspectAPort();
        Threads.start("tour", () -> {
            try {
                StartupTour.walk();
            } catch (RuntimeException e) {
                System.err.println("the tour failed: " + e);
                Runtime.getRuntime().halt(1);
            }
        });
        Main.main(new String[] {"demo"});
    }

    private static void inspectAPort() {
        try (SimulatedCluster cluster = new SimulatedCluster()) {
            cluster.addAgent("s1", true, cluster.management());
            Instant now = Instant.now();
            TargetScan inspection = new TargetScan(
                    List.of(ScanTarget.parse(cluster.endpoint("s1").authority())),
                    List.of(Cert.of(cluster.authority())),
                    List.of(),
                    List.of(),
                    null,
                    null);
            ScanContext scanning = new ScanContext(
                    Map.of(),
                    Duration.ofSeconds(10),
                    new ExpiryThresholds(now, ExpiryThresholds.USUAL),
                    progress -> {},
                    Cancellation.never());
            JsonExport.write(Inventory.unsorted(inspection.run(scanning)), null, new PrintWriter(Writer.nullWriter()));
        }
    }
}
