package dev.keyturn.consul.config;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keyturn.base.Secret;
import dev.keyturn.host.Host;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.RawConsul;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AgentConfigTest {
    private static final String HCL = """
            # acl { tokens { agent = "commented" } }
            acl = { enabled = true, tokens { agent = "A" /* default = "no" */
              agent_master = "R", master = "M" } }
            acl_token = "D"
            motd = <<EOT
            service { name = "quoted" token = "X" }
            EOT
            services = [
              { name = "web", id = "web-1", token = "W", tags = ["a}", "b\\""]
                checks = [{ id = "c", http = "http://x/#y", token = "C" }]
                connect { sidecar_service { token = "S" } } },
              { name = "tokenless" },
            ]
            check { token = "N", id = "disk" }
            check { id = "extra", service_id = "db", token = "E" }
            watches = [{ type = "key", token = "K" }]
            """;

    @Test
    void slotsAndRegistrationsAreFoundInHclAndNothingElseIs() {
        AgentConfig config = AgentConfig.scan(HCL);

        assertThat(config.slots())
                .isEqualTo(Map.of(
                        AgentSlot.AGENT,
                        Secret.of("A"),
                        AgentSlot.AGENT_RECOVERY,
                        Secret.of("R"),
                        AgentSlot.DEFAULT,
                        Secret.of("D")));
        assertThat(config.registrations())
                .extracting(each -> each.id() + " " + each.token().reveal())
                .containsExactly(
                        "web-1 W", "web-1 C", "web-1-sidecar-proxy S", "tokenless ", "check:disk N", "db E", " K");
    }

    @Property(seed = "11")
    void anyJsonGivesTheTokensThatWerePutIn(@ForAll String noise, @ForAll boolean pretty, @ForAll boolean plural) {
        Map<String, Object> service = Map.of(
                "Name", "web", "token", "W", "meta", Map.of("k" + noise, noise), "tags", List.of(noise, "token"));
        Map<String, Object> file = Map.of(
                plural ? "services" : "service",
                plural ? List.of(service) : service,
                "node_meta",
                Map.of("agent", noise),
                "acl",
                Map.of("tokens", Map.of("default", "D")));

        AgentConfig config = AgentConfig.scan(
                Io.get(() -> (pretty ? RawConsul.JSON.writerWithDefaultPrettyPrinter() : RawConsul.JSON.writer())
                        .writeValueAsString(file)));

        assertThat(config)
                .isEqualTo(new AgentConfig(
                        Map.of(AgentSlot.DEFAULT, Secret.of("D")),
                        List.of(new AgentConfig.Configured(
                                "web", "service web", Secret.of("W"), AgentConfig.Kind.SERVICE))));
    }

    @Test
    void aMangledFileYieldsOnlyTextThatItHas() {
        Random random = new Random(12);
        int found = 0;
        for (int file = 0; file < 2000; file++) {
            found += registrationsInAMangledFile(random);
        }

        assertThat(found).as("the registrations that were judged").isGreaterThan(2000);
    }

    private static int registrationsInAMangledFile(Random random) {
        StringBuilder text = new StringBuilder(HCL);
        for (int i = 0; i < 6; i++) {
            int at = random.nextInt(text.length());
            text.replace(
                    at,
                    at + random.nextInt(8),
                    List.of("{", "}", "[", "]", "\"", "<<", "/*", "=", "").get(random.nextInt(9)));
        }
        String plain = text.toString().replace("\\", "");

        List<String> tokens = AgentConfig.scan(text.toString()).registrations().stream()
                .map(each -> each.token().reveal())
                .filter(token -> !token.isEmpty())
                .toList();
        assertThat(tokens).allMatch(plain::contains);
        return tokens.size();
    }

    @Test
    @Timeout(10)
    void deepNestingTakesNoTime() {
        assertThat(AgentConfig.scan("acl_token = \"D\"\n" + "a {".repeat(200_000) + "<".repeat(200_000))
                        .slots())
                .isEqualTo(Map.of(AgentSlot.DEFAULT, Secret.of("D")));
    }

    @Test
    void aCommandLineNamesTheConfigurationInEitherForm() {
        assertThat(new AgentFlags(List.of(
                                "consul",
                                "agent",
                                "-config-dir=/etc/consul.d/",
                                "--config-file",
                                "./a.hcl",
                                "-config-format=hcl",
                                "-config-dir"))
                        .places().stream().map(new Host.Program("1", "consul", List.of(), "/srv", List.of())::resolve))
                .containsExactly("/etc/consul.d", "/srv/a.hcl");
    }

    @Test
    void theSourcesAreThoseThatConsulLoadsInItsOrder() {
        Map<String, byte[]> files = new TreeMap<>();
        Stream.of("/d/.a.hcl", "/d/b.json", "/d/c.hcl.bak", "/d/link", "/d/link.hcl", "/consul.conf", "/first.hcl")
                .forEach(path -> files.put(path, new byte[0]));
        Map<String, String> links = Map.of("/d/link", "/x/real.json", "/d/link.hcl", "/x/real.txt");
        Function<String, Set<String>> loaded = line -> {
            AgentFlags flags = new AgentFlags(List.of(line.split(" ", -1)));
            return flags.sources(flags.places(), files, links).keySet();
        };

        assertThat(loaded.apply("-hcl a=1 -config-file /first.hcl -config-dir /d -config-file=/consul.conf"))
                .containsExactly("/first.hcl", "/d/.a.hcl", "/d/b.json", "/d/link", "the agent's -hcl flag");
        assertThat(loaded.apply("-config-dir=/d -config-format json -config-file=/consul.conf -config-file /d/b.json"))
                .containsExactly("/d/.a.hcl", "/d/c.hcl.bak", "/d/link", "/d/link.hcl", "/consul.conf", "/d/b.json");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "acl { tokens { agent = \"new\" } } acl_agent_token = \"old\"|x = 1|new|new",
                "acl { tokens { agent = \"new\" } }|acl_agent_token = \"old\"|old|new",
                "acl_agent_token = \"old\"|{\"acl\": [{\"tokens\": [{\"agent\": \"n\\u0065w\"}]}]}|new|new",
                "acl_agent_token = \"old\"|acl \"tokens\" { agent = \"\" }|''|''",
                "acl_agent_token = \"old\"|{\"acl\": {\"tokens\": {\"agent\": null}}}|old|old",
                "acl { tokens { agent_recovery = \"new\", agent_master = \"old\" } }|x = 1|new|new"
            })
    void aSlotHasTheTokenThatWinsInThatRelease(String first, String second, String now, String before111) {
        Map<String, String> sources = new TreeMap<>(Map.of("1", first, "2", second));

        assertThat(Stream.of(false, true)
                        .flatMap(old -> AgentConfig.merge(sources, () -> old).values().stream())
                        .flatMap(file -> file.slots().values().stream())
                        .map(Secret::reveal))
                .containsExactly(now, before111);
    }

    @Test
    void aLaterFileTakesOverAServiceAndADeprecatedTlsKey() {
        String first = "service { name = \"web\", token = \"old\" }\ntls { defaults { key_file = \"old.pem\" } }";
        String second = "services = [{ name = \"web\", token = \"new\" }]\nkey_file = \"new.pem\"";

        assertThat(AgentConfig.merge(new TreeMap<>(Map.of("1", first, "2", second)), () -> false)
                        .values())
                .flatExtracting(AgentConfig::registrations)
                .extracting(each -> each.token().reveal())
                .containsExactly("new");
        assertThat(new AgentSettings(List.of(), List.of(first, second)).keyFile(AgentTls.Port.HTTPS))
                .contains("new.pem");
        assertThat(new AgentSettings(List.of("-hcl", "node_name=\"last\"", "-node=flag"), List.of()).node())
                .isEqualTo("last");
    }
}
