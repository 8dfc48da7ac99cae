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
            String[] remedy = remedyFor("anonymous-can-write", "the default policy allows");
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

                String session =
                        anyone.put("session/create", Map.of()).path("ID").asText();
                assertThat(admin.quietly(remedy).exits(3).err()).contains("have sessions");
                anyone.put("session/destroy/" + session, "");
                String other = consul.admin()
                        .put("acl/policy", Map.of("Name", "keyturn-read-only"))
                        .path("ID")
                        .asText();
                assertThat(admin.quietly(remedy).exits(1).err()).contains("has other rules");
                consul.admin().delete("acl/policy/" + other);

                String id = admin.quietly(remedy).exits(0).text("id");

                await().until(() -> anyone.call("PUT", "kv/open", "before").status() == 403);
                assertThat(anyone.value("open")).isEqualTo("before");
                assertThat(anyone.call("PUT", "agent/service/register", Map.of("Name", "x"))
                                .status())
                        .isEqualTo(403);
                assertThat(anyone.call("PUT", "operator/autopilot/configuration", Map.of())
                                .status())
                        .isEqualTo(403);
                assertThat(anyone.call("GET", "operator/keyring", null).body()).contains("denied");
                assertThat(findings("anonymous-can-write")).isEmpty();
                consul.admin()
                        .put("kv/secret", consul.admin().token("in a key", "").secret());
                admin.quietly(remedyFor("readable-by-others", "kv:secret")).exits(0);
                await().until(() -> anyone.call("GET", "kv/secret", null).status() == 403);
                assertThat(anyone.call("PUT", "kv/open", "after").status()).isEqualTo(403);
                admin.rotation("rollback", id).exits(0);
                await().until(() -> anyone.call("PUT", "kv/open", "after").status() == 200);
            }
        }
    }

    private String[] remedyFor(String code, String words) {
        return findings(code).stream()
                .filter(each -> each.path("message").asText().contains(words))
                .findFirst()
                .orElseThrow()
                .path("remedy")
                .asText()
                .substring("keyturn ".length())
                .split(" ");
    }

    private List<JsonNode> findings(String code) {
        return admin.run("token", "audit", "--json")
                .json()
                .path("findings")
                .valueStream()
                .filter(each -> each.path("code").asText().equals(code))
                .toList();
    }
}
