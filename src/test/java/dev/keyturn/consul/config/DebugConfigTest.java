package dev.keyturn.consul.config;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.keyturn.base.Secret;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.RawConsul;
import dev.keyturn.net.TlsEndpoint;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What is made of an agent's own account of its settings, in the shapes of old and current releases. */
class DebugConfigTest {
    private static final String OLD = """
            "VerifyOutgoing": true, "VerifyServerHostname": true, "VerifyIncomingHTTPS": true, "HTTPSPort": 8501, "GRPCPort": 8502""";
    private static final String CURRENT = """
            "HTTPSPort": 8501, "GRPCPort": 8502, "GRPCTLSPort": 8503,
            "TLS": {"InternalRPC": {"VerifyOutgoing": true, "VerifyServerHostname": true}, "HTTPS": {"VerifyIncoming": true}}""";

    @Test
    void aClientBesideACurrentOneGetsTheTlsStanzaAndBothGrpcPorts() {
        JsonNode config = joined(CURRENT, true);

        assertThat(config.path("ports")).isEqualTo(json("{\"https\": 8501, \"grpc\": 8502, \"grpc_tls\": 8503}"));
        assertThat(config.path("tls")).isEqualTo(json("""
                {"defaults": {"ca_file": "/c/consul-agent-ca.pem", "cert_file": "/c/agent.pem", "key_file": "/c/agent-key.pem"},
                 "internal_rpc": {"verify_outgoing": true, "verify_server_hostname": true},
                 "https": {"verify_incoming": true},
                 "grpc": {"use_auto_cert": false, "verify_incoming": false}}"""));
        assertThat(config.fieldNames())
                .toIterable()
                .contains("tls")
                .noneMatch(key -> key.startsWith("verify_") || key.endsWith("_file"));
    }

    @Test
    void withAutoEncryptItsGrpcPortServesTheAutomaticCertificate() {
        assertThat(joined(CURRENT, false).at("/tls/grpc/use_auto_cert").asBoolean())
                .isTrue();
    }

    @Test
    void aClientBesideAnOldOneGetsTheFlatKeys() {
        JsonNode config = joined(OLD, true);

        assertThat(config.path("ports")).isEqualTo(json("{\"https\": 8501, \"grpc\": 8502}"));
        assertThat(config.fieldNames())
                .toIterable()
                .contains(
                        "ca_file",
                        "cert_file",
                        "key_file",
                        "verify_outgoing",
                        "verify_server_hostname",
                        "verify_incoming_https")
                .doesNotContain("tls");
    }

    @ParameterizedTest
    @CsvSource({
        "tcp://10.0.0.2:8503, tcp://10.0.0.1:8501, 10.0.0.1, 10.0.0.2:8503",
        "tcp://10.0.0.1:8503, tcp://10.0.0.1:8501, nat.example.com, nat.example.com:8503",
        "tcp://0.0.0.0:8503, tcp://10.0.0.1:8501, 10.0.0.1, 10.0.0.1:8503",
        "tcp://[::]:8503, tcp://10.0.0.1:8501, 10.0.0.1, 10.0.0.1:8503",
        "tcp://[fd00::2]:8503, tcp://10.0.0.1:8501, 10.0.0.1, [fd00::2]:8503",
        "tcp://127.0.0.1:8503, tcp://0.0.0.0:8501, 127.0.0.1, 127.0.0.1:8503",
        "tcp://127.0.0.1:8503, tcp://0.0.0.0:8501, 10.0.0.1, nowhere",
        "unix:///run/grpc.sock, tcp://0.0.0.0:8501, 10.0.0.1, nowhere"
    })
    void grpcIsDialledWhereItListensAndNeverOnThisWorkstationByMistake(
            String grpc, String https, String apiHost, String dialled) {
        AgentTls tls = AgentTls.of(json("{\"GRPCTLSPort\": 8503, \"GRPCTLSAddrs\": [\"%s\"], \"HTTPSAddrs\": [\"%s\"]}"
                .formatted(grpc, https)));

        assertThat(tls.grpc(apiHost).map(TlsEndpoint::toString).orElse("nowhere"))
                .isEqualTo(dialled);
    }

    @ParameterizedTest
    @CsvSource({"1.7.3, false", "1.14.11+ent, false", "1.15.0, true", "1.21.4+ent, true", "2.0.0, true"})
    void theReleaseTellsWhichTokenDeregisters(String version, boolean own) {
        assertThat(AgentInfo.of(json("{\"Config\": {\"Version\": \"" + version + "\"}}"))
                        .deregistersWithOwnToken())
                .isEqualTo(own);
    }

    private static JsonNode joined(String debugConfig, boolean ownCertificate) {
        AgentConfigTemplate model = new AgentConfigTemplate(
                json("{\"Config\": {\"Datacenter\": \"dc1\"}, \"DebugConfig\": {" + debugConfig + "}}"));
        String draft = model.draft("web", List.of("web"), ownCertificate);
        return json(AgentConfigTemplate.complete(draft, "/c", List.of("s1:8301"), null, Secret.randomUuid())
                .reveal());
    }

    private static JsonNode json(String text) {
        return Io.get(() -> RawConsul.JSON.readTree(text));
    }
}
