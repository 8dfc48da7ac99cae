package dev.keyturn.token.rotation;

import dev.keyturn.lab.ConsulLab;
import dev.keyturn.lab.Simulation;
import org.junit.jupiter.api.extension.RegisterExtension;

class SimulatedReleaseTest extends ReleaseContract {
    @RegisterExtension
    final Simulation simulation = new Simulation();

    @Override
    ConsulLab connect() {
        simulation.connect(admin);
        return simulation;
    }
}
