package dev.keyturn.token.audit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Exhaustive;
import dev.keyturn.lab.Machines;
import dev.keyturn.lab.RawConsul;
import dev.keyturn.lab.RealConsul;
import dev.keyturn.lab.RealServers;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The audit on a cluster whose default policy allows whatever no rule denies. */
@RealServers
@Exhaustive
class DefaultAllowTest {
    @RegisterExtension
    final Admin admin = new Admin();

    @Test
    void theRemedyWaitsForAgentsThatNeedTheAnonymousTokenAndThenStopsItsWrites() {
        try (RealConsul consul = new RealConsul()
                .server("s1", "bootstrap = true\nacl { default_policy = \"allow\" }")
                .ready()
                .joined()) {
            RawConsul anyone = consul.admin().as("");
            admin.connect(consul);
            String[] remedy = findings()
                    .get(0)
                    .path("remedy")
                    .asText()
                    .substring("keyturn ".length())
                    .split(" ");
            assertThat(admin.quietly(remedy).exits(3).blockers()).containsExactly("anonymous-in-use");
            try (Machines machines = Machines.of(admin, consul, "s1")) {
                anyone.register("tokenless");
                assertThat(admin.quietly(remedy)
                                .exits(3)
                                .json()
                                .path("blockers")
                                .findValuesAsText("message"))
                        .containsExactly("s1 syncs itself or a service without a token");
                anyone.put("kv/open", "before");
                consul.clearRegistrations("s1");

                String id = admin.quietly(remedy).exits(0).text("id");

                await().until(() -> anyone.call("PUT", "kv/open", "before").status() == 403);
                assertThat(anyone.value("open")).isEqualTo("before");
                assertThat(anyone.call("PUT", "agent/service/register", Map.of("Name", "x"))
                                .status())
                        .isEqualTo(403);
                assertThat(anyone.call("PUT", "operator/autopilot/configuration", Map.of())
                                .status())
                        .isEqualTo(403);
                assertThat(findings()).isEmpty();
                admin.rotation("rollback", id).exits(0);
                await().until(() -> anyone.call("PUT", "kv/open", "after").status() == 200);
            }
        }
    }

    private List<JsonNode> findings() {
        return admin.run("token", "audit", "--json")
                .json()
                .path("findings")
                .valueStream()
                .filter(each -> each.path("code").asText().equals("anonymous-can-write"))
                .toList();
    }
}
