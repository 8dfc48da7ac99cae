package dev.keyturn.token.search;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.OnMachines;
import dev.keyturn.lab.RawConsul;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** The map of all tokens, on real Consul. */
class TokenScanTest extends OnMachines {
    @Test
    void oneScanFindsEveryKindOfHolderAndARotationServesThem() {
        RawConsul.Token token = consul.agentToken(name, "c2");
        RawConsul.Token other = api.token("other " + name, READ_KEYS);
        String key = "map/" + token.accessor();
        String entry = "s" + token.accessor().substring(0, 8);
        api.put(
                "kv/" + key,
                "{\"packed\": \"" + Base64.getEncoder().encodeToString(("a: " + token.secret()).getBytes(UTF_8))
                        + "\"}");
        api.put(
                "config",
                Map.of(
                        "Kind",
                        "proxy-defaults",
                        "Name",
                        "global",
                        "Config",
                        Map.of(entry, token.secret(), "off", false, "none", 0)));
        Path defaults = machines.write("c1", "etc/default/app", "CONSUL_HTTP_TOKEN=" + token.secret() + "\n");
        Path dropIn = machines.write(
                "c1",
                "etc/systemd/system/job.service.d/token.conf",
                "[Service]\nEnvironment=CONSUL_HTTP_TOKEN=" + other.secret() + "\n");
        Path extra = machines.write("c2", "opt/c2/deep/er/settings.ini", "token = " + token.secret());
        machines.write("c2", "srv/not searched", token.secret());
        Path prometheus = machines.write(
                "s1", "etc/prometheus/prometheus.yml", "- consul_sd_configs:\n  - token: " + other.secret() + "\n");
        machines.startUnit("s1", "prometheus", "ExecStart=" + machines.idler("prometheus"));
        Process bare = machines.startBare("c1", Map.of("CONSUL_HTTP_TOKEN", other.secret()), "tail", "-f", "/dev/null");
        admin.run(
                        "host",
                        "add",
                        "c2",
                        "--local",
                        "--search",
                        machines.path("c2", "opt/{node}").toString())
                .exits(0);
        Io.get(() -> Files.createDirectory(admin.path("store")));
        admin.file("store/web", token.secret());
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
        try {
            Admin.Result scan = admin.run("token", "scan", "--json").exits(0);

            assertThat(holdersOf(token, scan))
                    .containsExactlyInAnyOrder(
                            "kv:" + key + " found",
                            "config:proxy-defaults/global found",
                            "store:files/web found",
                            "agent@c2 found",
                            "file@c1:" + defaults + " found",
                            "file@c2:" + extra + " found");
            assertThat(holdersOf(other, scan))
                    .containsExactlyInAnyOrder(
                            "file@c1:" + dropIn + " found",
                            "process@c1:" + bare.pid() + " found",
                            "file@s1:" + prometheus + " found",
                            "restart@s1:prometheus proposed",
                            "process@s1:" + machines.pid("s1", "prometheus") + " found");
            assertThat(holdersOf(own, scan)).containsExactly("keyturn found");

            Admin.Result done = admin.rotate(name).exits(0);

            String secret = newSecret(done);
            assertThat(List.of(
                            Io.read(defaults),
                            Io.read(extra),
                            Io.read(admin.path("store/web")),
                            consul.slot("c2", "agent")))
                    .allMatch(text -> text.contains(secret));
            assertThat(api.get("config/proxy-defaults/global").path("Config"))
                    .isEqualTo(RawConsul.JSON.valueToTree(Map.of(entry, secret, "off", false, "none", 0)));
            Admin.Result last = admin.run("token", "scan", "--last", "--json").exits(0);
            assertThat(last.text("time")).isEqualTo(scan.text("time"));
            assertThat(holdersOf(token, last)).isEmpty();
            assertThat(holdersOf(new RawConsul.Token(done.text("newAccessor"), secret), last))
                    .hasSize(6)
                    .allMatch(each -> each.endsWith(" remembered"));
        } finally {
            api.delete("config/proxy-defaults/global");
        }
    }

    @Test
    void settingsWithADeadSecretAreListedAndOtherProductsTokensAreNot() {
        String dead = UUID.randomUUID().toString();
        admin.neverLeak(dead);
        Path nomad = machines.write("c1", "etc/nomad.d/consul.hcl", "consul {\n token = \"" + dead + "\"\n}\n");
        machines.write(
                "c1",
                "etc/default/nomad",
                "NOMAD_TOKEN=" + UUID.randomUUID() + "\nCONSUL_HTTP_TOKEN=" + own.secret() + "\n");
        Path unit = machines.startUnit(
                "c2", "app", "Environment=CONSUL_HTTP_TOKEN=" + dead, "ExecStart=" + machines.idler("app"));
        consul.setSlot("c2", "default", dead);
        String key = "stale/" + own.accessor();
        api.put("kv/" + key + "/consul_token", dead);
        api.put("kv/" + key + "/request_id", UUID.randomUUID().toString());

        List<String> stale = admin.run("token", "scan", "--json")
                .exits(0)
                .json()
                .path("stale")
                .findValuesAsText("holder");

        assertThat(stale.stream()
                        .filter(holder -> holder.contains(key)
                                || holder.contains("machines")
                                || holder.matches("(restart|process)@.*|.*:default")))
                .containsExactlyInAnyOrder(
                        "file@c1:" + nomad,
                        "file@c2:" + unit,
                        "restart@c2:app",
                        "agent@c2:default",
                        "kv:" + key + "/consul_token");
    }

    @Test
    void whatCannotBeReadIsNamedAndAPlanRefreshesItsOwnPartOfTheMap() {
        RawConsul.Token token = api.token(name, READ_KEYS);
        RawConsul.Token other = api.token("other " + name, READ_KEYS);
        assertThat(admin.run("token", "scan", "--last", "--json").refusal()).isEqualTo("no-scan");
        admin.run("host", "remove", "s1,c1,c2", "--yes").exits(0);
        admin.run(
                        "host",
                        "add",
                        "c?",
                        "--local",
                        "--search",
                        admin.path("mistyped").toString())
                .exits(0);
        admin.run("store", "add", "unlisted", "--get", "cat {key}", "--put", "cat > {key}")
                .exits(0);
        admin.run("store", "add", "broken", "--get", "cat {key}", "--put", "cat > {key}", "--list", "false")
                .exits(0);

        assertThat(admin.run("token", "scan", "--json")
                        .exits(3)
                        .json()
                        .path("errors")
                        .findValuesAsText("source"))
                .containsExactlyInAnyOrder(
                        "s1", admin.path("mistyped").toString(), "the store unlisted", "the store broken");

        Path file = machines.write("c1", "etc/sysconfig/late", token.secret() + " " + other.secret());
        admin.clock.advance(Duration.ofDays(3));
        admin.rotate(name, "--plan").exits(0);
        Admin.Result last = admin.run("token", "scan", "--last", "--json").exits(3);

        assertThat(holdersOf(token, last)).containsExactly("file@c1:" + file + " found");
        assertThat(holdersOf(other, last)).isEmpty();
        assertThat(admin.run("token", "scan", "--last").out()).contains("The scan is 3 days old.");
    }
}
