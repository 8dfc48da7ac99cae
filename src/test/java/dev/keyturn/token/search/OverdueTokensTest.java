package dev.keyturn.token.search;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Exhaustive;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.Machines;
import dev.keyturn.lab.RawConsul;
import dev.keyturn.lab.RealConsul;
import dev.keyturn.lab.RealServers;
import dev.keyturn.lab.Repeating;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The quarterly job on a cluster of its own: everything that is overdue is rotated, with nothing typed. */
@RealServers
@Exhaustive
class OverdueTokensTest {
    @RegisterExtension
    final Admin admin = new Admin();

    private final Map<String, RawConsul.Token> tokens = new LinkedHashMap<>();
    private final Map<String, Supplier<String>> places = new HashMap<>();
    private RawConsul api;

    @Test
    void allWhoseHoldersCanBeFoundAreRotatedAndTheRestAreNamedWithTheReason() {
        try (RealConsul consul = new RealConsul()
                .server("s1", "bootstrap = true")
                .ready()
                .client("c1", "")
                .joined()) {
            api = consul.admin();
            admin.connect(consul);
            try (Machines machines = Machines.of(admin, consul, "s1", "c1");
                    Repeating syncing = consul.keepSyncing("s1", "c1")) {
                scatter(consul, machines);
                assertThat(tokens).hasSize(20);
                admin.clock.advance(Duration.ofDays(91));

                Admin.Result batch = admin.quietly("token", "rotate", "--older-than", "90d");

                assertThat(batch.text("state")).as(batch.toString()).isEqualTo("done");
                assertThat(places).hasSize(15).allSatisfy((name, place) -> {
                    assertThat(api.exists(tokens.get(name).accessor())).as(name).isFalse();
                    assertThat(place.get())
                            .as(name)
                            .contains(api.secretOf(api.accessorsDescribed(name).get(0)));
                });
                Map<String, String> reasons = batch.json()
                        .path("skipped")
                        .valueStream()
                        .collect(Collectors.toMap(
                                each -> each.path("accessor").asText(),
                                each -> each.path("reason").asText()));
                Map.of(
                                "by hand",
                                "a person has to place its secret",
                                "unused",
                                "no holder is known",
                                "unsearched",
                                "no holder is known",
                                "patroni",
                                "a primary fails over",
                                "bare process",
                                "belongs to no systemd service")
                        .forEach((name, reason) -> {
                            assertThat(reasons.get(tokens.get(name).accessor()))
                                    .as(name)
                                    .contains(reason);
                            assertThat(api.works(tokens.get(name).secret()))
                                    .as(name)
                                    .isTrue();
                        });
                assertThat(machines.restarts()).containsExactly("c1 consul-template");
                assertThat(admin.run("ghosts", "scan", "--settle", "3s", "--json")
                                .exits(0)
                                .json()
                                .path("ghosts"))
                        .isEmpty();
                syncing.close();
                aStoppedNodeKeepsItsHolders(consul);
            }
        }
    }

    private void aStoppedNodeKeepsItsHolders(RealConsul consul) {
        admin.run("token", "scan").exits(0);
        consul.leave("c1");
        await().until(() -> api.get("agent/members").findValuesAsText("Status").contains("3"));

        Admin.Result scan = admin.run("token", "scan", "--json").exits(3);

        assertThat(scan.json().path("errors").findValuesAsText("source")).containsExactly("c1");
        assertThat(scan.json().path("holders").findValuesAsText("holder"))
                .anyMatch(holder -> holder.endsWith("/etc/patroni.yml"));
        assertThat(admin.quietly("token", "retire", "patroni").exits(3).blockers())
                .containsExactly("holder-uncovered");
        assertThat(admin.rotate("patroni").exits(3).blockers()).contains("holder-uncovered");
    }

    private void scatter(RealConsul consul, Machines machines) {
        for (String path : List.of(
                "etc/default/app",
                "etc/sysconfig/job",
                "etc/environment",
                "etc/nomad.d/consul.env",
                "etc/vault.d/vault.env",
                "etc/systemd/system/cron.service.d/token.conf",
                "etc/envconsul.d/env",
                "etc/traefik/env")) {
            inFile(
                    path,
                    machines.write(
                            path.contains(".d/") ? "s1" : "c1", path, "CONSUL_HTTP_TOKEN=" + secret(path) + "\n"));
        }
        inFile(
                "template",
                machines.write(
                        "c1", "etc/consul-template.d/consul.hcl", "consul { token = \"" + secret("template") + "\" }"));
        machines.startUnit("c1", "consul-template", "ExecStart=" + machines.idler("consul-template"));
        Io.get(() -> Files.createDirectory(admin.path("store")));
        inFile("store", admin.file("store/web", secret("store")));
        admin.run(
                        "store",
                        "add",
                        "files",
                        "--get",
                        "cat " + admin.path("store/{key}"),
                        "--put",
                        "cat > " + admin.path("store/{key}"),
                        "--list",
                        "ls " + admin.path("store"))
                .exits(0);
        secret("by hand");
        admin.quietly("token", "edit", "by hand", "--add-holder", "manual:CI").exits(0);
        api.put("kv/apps/web", "{\"token\": \"" + secret("key") + "\"}");
        places.put("key", () -> api.value("apps/web"));
        String query = api.call(
                        "POST",
                        "query",
                        Map.of("Name", "near", "Token", secret("query"), "Service", Map.of("Service", "web")))
                .json()
                .path("ID")
                .asText();
        places.put("query", () -> api.get("query/" + query).toString());
        api.put(
                "config",
                Map.of("Kind", "proxy-defaults", "Name", "global", "Config", Map.of("token", secret("config entry"))));
        places.put("config entry", () -> api.get("config/proxy-defaults/global").toString());
        for (String node : List.of("s1", "c1")) {
            tokens.put(node, consul.agentToken(node, node));
            places.put(node, () -> consul.slot(node, "agent"));
        }

        secret("unused");
        machines.write("c1", "srv/elsewhere", secret("unsearched"));
        machines.write("c1", "etc/patroni.yml", "consul:\n  token: " + secret("patroni") + "\n");
        machines.startUnit("c1", "patroni", "ExecStart=" + machines.idler("patroni"));
        machines.startBare("c1", Map.of("CONSUL_HTTP_TOKEN", secret("bare process")), "tail", "-f", "/dev/null");
    }

    private String secret(String name) {
        tokens.put(name, api.token(name, "key_prefix \"\" { policy = \"read\" }"));
        admin.neverLeak(tokens.get(name).secret());
        return tokens.get(name).secret();
    }

    private void inFile(String name, Path file) {
        places.put(name, () -> Io.read(file));
    }
}
