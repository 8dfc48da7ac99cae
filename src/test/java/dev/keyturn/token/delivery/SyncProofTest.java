package dev.keyturn.token.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keyturn.demo.SimulatedCall;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.RawConsul;
import dev.keyturn.lab.RealConsul;
import dev.keyturn.lab.Simulation;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class SyncProofTest {
    @RegisterExtension
    @Order(1)
    final Admin admin = new Admin();

    @RegisterExtension
    @Order(2)
    final Simulation simulation = new Simulation();

    /** A real agent overlooks it when it reads from a follower that is a moment behind. */
    @Test
    void anAgentWhoseFirstSyncOverlooksTheMarkerIsProvenByASecond() {
        simulation.connect(admin);
        RawConsul.Token old = simulation.admin.token("agent of c1", RealConsul.AGENT_RULES);
        simulation.setSlot("c1", "agent", old.secret());
        AtomicInteger slotWrites = new AtomicInteger();
        AtomicReference<SimulatedCall.Reply> stillMarked = new AtomicReference<>();
        simulation.cluster.inject((call, server) -> {
            SimulatedCall.Reply reply = server.apply(call);
            if (call.path().equals("agent/token/agent")) {
                slotWrites.incrementAndGet();
            } else if (call.path().startsWith("catalog/node") && slotWrites.get() == 1) {
                if (reply.body().contains("keyturn-probe")) {
                    stillMarked.set(reply);
                }
                return stillMarked.get() == null ? reply : stillMarked.get();
            }
            return reply;
        });

        Admin.Result done = admin.rotate("agent of c1", "--to", "agent@c1").exits(0);

        assertThat(done.holders()).containsExactly("agent@c1 proven");
        assertThat(simulation.slot("c1", "agent")).isEqualTo(simulation.admin.secretOf(done.text("newAccessor")));
        assertThat(simulation.admin.markers()).isEmpty();
    }
}
