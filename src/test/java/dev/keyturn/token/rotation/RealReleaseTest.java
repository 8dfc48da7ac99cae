package dev.keyturn.token.rotation;

import dev.keyturn.lab.ConsulLab;
import dev.keyturn.lab.RealConsul;
import dev.keyturn.lab.RealServers;
import dev.keyturn.lab.SkippingTicker;

@RealServers
class RealReleaseTest extends ReleaseContract {
    @Override
    ConsulLab connect() {
        RealConsul consul = RealConsul.shared();
        consul.resetSlots();
        admin.connect(consul);
        admin.ticker = new SkippingTicker();
        return consul;
    }

    @Override
    void clear() {
        RealConsul.shared().resetSlots();
        RealConsul.shared().clearRegistrations("c1");
    }
}
