package dev.keyturn.lab;

import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** The shared real cluster, with a machine of its own for each node. */
public abstract class OnMachines extends OnSharedConsul {
    protected Machines machines;

    @BeforeEach
    final void buildMachines() {
        machines = Machines.of(admin, consul, "s1", "c1", "c2");
    }

    @AfterEach
    final void stopUnits() {
        if (machines != null) {
            machines.close();
        }
    }

    /** The holders of one token in a scan, each as "HOLDER BASIS". */
    protected static List<String> holdersOf(RawConsul.Token token, Admin.Result scan) {
        return scan.json()
                .path("holders")
                .valueStream()
                .filter(each -> each.path("accessor").asText().equals(token.accessor()))
                .map(each ->
                        each.path("holder").asText() + " " + each.path("basis").asText())
                .toList();
    }
}
