package dev.keyturn.consul;

import dev.keyturn.cluster.SavedCluster;
import dev.keyturn.lab.ConsulLab;
import dev.keyturn.lab.Simulation;
import org.junit.jupiter.api.extension.RegisterExtension;

class SimulatedConsulContractTest extends ConsulContract {
    @RegisterExtension
    final Simulation simulation = new Simulation();

    @Override
    SavedCluster saved() {
        return simulation.saved();
    }

    @Override
    ConsulLab lab() {
        return simulation;
    }
}
