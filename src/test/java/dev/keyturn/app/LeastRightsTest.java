package dev.keyturn.app;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.OnSharedConsul;
import dev.keyturn.lab.RawConsul;
import dev.keyturn.lab.RealConsul;
import dev.keyturn.lab.Repeating;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The rights that docs/security.md gives for each job are enough, on real Consul. */
class LeastRightsTest extends OnSharedConsul {
    private static final String ALL_READ = "agent:read node:read service:read session:read key:read";

    @Test
    void scanningCertificatesAndListingTokensOnlyRead() {
        signInWith("acl:read node:read agent:read", "");

        assertThat(admin.quietly("cert", "scan").json().path("errors")).isEmpty();
        assertThat(admin.quietly("token", "list").exits(0).out()).contains(own.accessor());
    }

    @Test
    void aRotationIsProvenAndFullyWatched() {
        RawConsul.Token token = api.token(name, RealConsul.AGENT_RULES);
        consul.at("c1").put("agent/token/agent", Map.of("Token", token.secret()));
        signInWith(
                "acl:write agent:write node:write service:read session:read key:read",
                "key_prefix \"keyturn/\" { policy = \"write\" }");

        Admin.Result done;
        try (Repeating syncing = consul.keepSyncing("s1", "c1", "c2")) {
            done = admin.run("token", "rotate", name, "--to", "agent@c1", "--yes", "--json")
                    .exits(0);
        }

        assertThat(done.holders()).containsExactly("agent@c1 proven");
        assertThat(done.text("watched")).isEqualTo("full");
        assertThat(api.exists(token.accessor())).isFalse();
    }

    @Test
    void aGhostIsFoundAndRemoved() {
        RawConsul.Token token = api.token(name, WRITE_SERVICES);
        register("c1", "least", token.secret());
        revoke(token, "c1");
        consul.at("c1").put("agent/check/fail/service:least", "");

        signInWith("acl:read " + ALL_READ, "");
        JsonNode found =
                admin.quietly("ghosts", "scan", "--settle", "2s").exits(3).json();
        assertThat(found.path("errors")).isEmpty();
        assertThat(found.at("/ghosts/0/id").asText()).isEqualTo("least");

        signInWith("acl:read agent:read node:write service:write session:read key:read", "");
        admin.quietly("ghosts", "repair", "least", "--node", "c1", "--action", "remove")
                .exits(0);
        assertThat(api.get("catalog/node/c1").path("Services").has("least")).isFalse();
    }

    private void signInWith(String rights, String more) {
        String rules = Stream.of(rights.split(" "))
                .map(right -> right.startsWith("acl:")
                        ? right.replaceFirst(":(.*)", " = \"$1\"\n")
                        : right.replaceFirst(":(.*)", "_prefix \"\" { policy = \"$1\" }\n"))
                .collect(joining());
        String secret = api.token("least rights", rules + more).secret();
        admin.neverLeak(secret);
        admin.quietly(
                        "cluster",
                        "update",
                        "lab",
                        "--read-only",
                        "--token-file",
                        admin.file("least.token", secret).toString())
                .exits(0);
    }
}
