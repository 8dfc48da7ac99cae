package dev.keyturn.consul;

import dev.keyturn.base.Secret;
import dev.keyturn.cluster.saved.ConsulForm;
import dev.keyturn.cluster.saved.SavedConsul;
import dev.keyturn.consul.acl.ConsulContract;
import dev.keyturn.lab.ConsulLab;
import dev.keyturn.lab.RealConsul;
import dev.keyturn.lab.RealServers;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

@RealServers
class RealConsulContractTest extends ConsulContract {
    @AfterEach
    void clear() {
        RealConsul.shared().clearRegistrations("c2");
    }

    @BeforeEach
    void reset() {
        RealConsul.shared().resetSlots();
    }

    @Override
    public SavedConsul saved() {
        RealConsul consul = RealConsul.shared();
        return new ConsulForm("real")
                .addresses(consul.url("s1"))
                .caPath(consul.caFile())
                .token(Secret.of(consul.initialSecret))
                .build();
    }

    @Override
    public ConsulLab lab() {
        return RealConsul.shared();
    }
}
