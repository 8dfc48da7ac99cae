package dev.keyturn.lab;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The ground for tests on the shared real cluster. Each leaves no marker behind, and its registrations are cleared. */
@RealServers
public abstract class OnSharedConsul {
    protected static final String READ_KEYS = "key_prefix \"\" { policy = \"read\" }";
    protected static final String WRITE_SERVICES =
            "service_prefix \"\" { policy = \"write\" }\nnode_prefix \"\" { policy = \"read\" }\n";

    @RegisterExtension
    @Order(1)
    protected final Admin admin = new Admin();

    protected final String name = "token " + UUID.randomUUID().toString().substring(0, 8);
    protected RealConsul consul;
    protected RawConsul api;
    protected RawConsul.Token own;

    @BeforeEach
    final void connect() {
        consul = RealConsul.shared();
        consul.resetSlots();
        api = consul.admin();
        own = admin.connect(consul);
    }

    @AfterEach
    final void noMarkerIsLeft() {
        if (api != null) {
            List<String> markers = api.markers();
            consul.resetSlots();
            Stream.of("s1", "c1", "c2").forEach(consul::clearRegistrations);
            assertThat(markers).isEmpty();
        }
    }

    protected final void addLocalHosts(String nodes) {
        admin.run("host", "add", nodes, "--local").exits(0);
    }

    /** Registers a passing service on the node with that token, and waits until the catalog has it. */
    protected final void register(String node, String service, String secret) {
        admin.neverLeak(secret);
        consul.at(node).as(secret).register(service);
        await().until(() -> api.get("catalog/node/" + node).path("Services").has(service));
    }

    /** Deletes a token by hand, and waits until the client's cache has let go of it. */
    protected final void revoke(RawConsul.Token token, String node) {
        api.delete("acl/token/" + token.accessor());
        await().until(() -> consul.at(node)
                        .as(token.secret())
                        .call("GET", "agent/services", null)
                        .status()
                == 403);
    }

    /** Deregisters a service whose token is dead, so that only the catalog has it. A current agent removes it with its own token, unless that may not. */
    protected final void orphan(String node, String service) {
        if (consul.isCurrent()) {
            consul.setSlot(
                    node,
                    "agent",
                    api.token("may not write its node", RealConsul.AGENT_RULES.replace("write", "read"))
                            .secret());
        }
        consul.at(node).put("agent/service/deregister/" + service, "");
    }

    protected final String newSecret(Admin.Result rotation) {
        return api.secretOf(rotation.text("newAccessor"));
    }

    protected final String pauseCode(Admin.Result rotation) {
        assertThat(rotation.exits(3).text("state")).isEqualTo("paused");
        return rotation.json().at("/pause/code").asText();
    }
}
