package dev.keyturn.consul;

import dev.keyturn.base.Secret;
import dev.keyturn.cluster.ClusterForm;
import dev.keyturn.cluster.SavedCluster;
import dev.keyturn.lab.RawConsul;
import dev.keyturn.lab.RealConsul;
import org.junit.jupiter.api.BeforeAll;

class RealConsulContractTest extends ConsulContract {
    @BeforeAll
    static void reset() {
        RealConsul.shared().resetSlots();
    }

    @Override
    SavedCluster saved() {
        RealConsul consul = RealConsul.shared();
        return new ClusterForm("real")
                .addresses(consul.url("s1"))
                .caPath(consul.caFile())
                .token(Secret.of(consul.initialSecret))
                .build();
    }

    @Override
    RawConsul admin() {
        return RealConsul.shared().admin();
    }
}
