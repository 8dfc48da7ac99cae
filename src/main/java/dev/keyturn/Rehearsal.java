package dev.keyturn;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.Threads;
import dev.keyturn.inventory.Horizon;
import dev.keyturn.inventory.Inspection;
import dev.keyturn.inventory.Inventory;
import dev.keyturn.inventory.JsonExport;
import dev.keyturn.inventory.Scanning;
import dev.keyturn.inventory.Target;
import dev.keyturn.pki.Cert;
import dev.keyturn.practice.SimulatedCluster;
import dev.keyturn.ui.Tour;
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
                Tour.walk();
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
            Inspection inspection = new Inspection(
                    List.of(Target.parse(cluster.endpoint("s1").authority())),
                    List.of(Cert.of(cluster.authority())),
                    List.of(),
                    List.of(),
                    null,
                    null);
            Scanning scanning = new Scanning(
                    Map.of(),
                    Duration.ofSeconds(10),
                    new Horizon(now, Horizon.USUAL),
                    progress -> {},
                    Cancellation.never());
            JsonExport.write(Inventory.unsorted(inspection.run(scanning)), null, new PrintWriter(Writer.nullWriter()));
        }
    }
}
