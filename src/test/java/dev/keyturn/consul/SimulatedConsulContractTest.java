package dev.keyturn.consul;

import dev.keyturn.cluster.saved.SavedConsul;
import dev.keyturn.consul.acl.ConsulContract;
import dev.keyturn.lab.ConsulLab;
import dev.keyturn.lab.Simulation;
import org.junit.jupiter.api.extension.RegisterExtension;

class SimulatedConsulContractTest extends ConsulContract {
    @RegisterExtension
    final Simulation simulation = new Simulation();

    @Override
    public SavedConsul saved() {
        return simulation.saved();
    }

    @Override
    public ConsulLab lab() {
        return simulation;
    }
}
