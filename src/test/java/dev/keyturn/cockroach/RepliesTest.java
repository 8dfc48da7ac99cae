package dev.keyturn.cockroach;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import java.util.Map;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The texts that CockroachDB and its users hand over, each by itself. */
class RepliesTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "session=\"a+/b==,system\"; Path=/; HttpOnly; Secure\n",
                "HTTP/2 200\r\nset-cookie: session=\"a+/b==,system\"; Path=/\r\nset-cookie: tenant=system; Path=/\r\n",
                "# Netscape HTTP Cookie File\n\ndb\tFALSE\t/\tTRUE\t0\ttenant\tapp\n#HttpOnly_db\tFALSE\t/\tTRUE\t0\tsession\t\"a+/b==,system\"\n",
                "session\t\"a+/b==,system\"\tdb\t/\tSession\t22",
                "curl 'https://db:8080/' -b 'other_session=x; tenant=app; session=\"a+/b==,system\"'",
                "{\"name\": \"Cookie\", \"value\": \"session=\\\"a+/b==,system\\\"; tenant=system\"}",
                "Set-Cookie: session=; Path=/\nSet-Cookie: session=\"a+/b==,system\""
            })
    void aSavedCookieKeepsItsQuotes(String saved) {
        assertThat(CookieText.parse(saved, "it").reveal()).isEqualTo("session=\"a+/b==,system\"");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "session=a+/b==; Path=/; HttpOnly",
                "username\tsession ID\tauthentication cookie\nroot\t9\tsession=a+/b==; Path=/; HttpOnly\n",
                "wget --header=\"Cookie: session=a+/b==\" https://db"
            })
    void aCookieFromAuthSessionHasNone(String saved) {
        assertThat(CookieText.parse(saved, "it").reveal()).isEqualTo("session=a+/b==");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "session=", "session=\"\"", "session=\"cut,sys", "tenant=system"})
    void textWithoutAWholeCookieIsRefused(String saved) {
        assertThatThrownBy(() -> CookieText.parse(saved, "the file")).hasMessage("the file has no session cookie");
    }

    @Property(seed = "21")
    void aGaugeIsReadInEitherNotationAmongAnyOtherLines(
            @ForAll @IntRange(min = 1) int seconds, @ForAll String noise, @ForAll boolean scientific) {
        String value = scientific ? String.format(Locale.ROOT, "%.9e", (double) seconds) : Integer.toString(seconds);

        NodeMetrics gauges = NodeMetrics.parse("# " + noise
                + "\nsecurity_certificate_expiration_ui 0.0\nsecurity_certificate_expiration_node{node_id=\"1\"} "
                + value + "\r\nnode_id 1.2.3\n");

        assertThat(gauges.expiries()).isEqualTo(Map.of("node.crt", Instant.ofEpochSecond(seconds)));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theSystemsGaugesCountWhereverAVirtualClustersStand(boolean systemFirst) {
        String lines = """
                node_id{tenant="%1$s",advertise_addr="%1$s:26257"} %2$d
                security_certificate_expiration_node{tenant="%1$s"} %2$d
                seconds_until_enterprise_license_expiry{tenant="%1$s"} %2$d
                """;
        String system = lines.formatted("system", 3);
        String app = lines.formatted("app", 9) + "security_certificate_expiration_ui{tenant=\"app\"} 9\n";

        NodeMetrics gauges = NodeMetrics.parse((systemFirst ? system + app : app + system)
                + "security_certificate_expiration_ui{tenant=\"system\"} 0\n");

        assertThat(gauges.nodeId()).isEqualTo(3);
        assertThat(gauges.address()).isEqualTo("system:26257");
        assertThat(gauges.licence()).isEqualTo(Duration.ofSeconds(3));
        assertThat(gauges.expiries()).isEqualTo(Map.of("node.crt", Instant.ofEpochSecond(3)));
    }

    @ParameterizedTest
    @CsvSource({
        "--http-addr=:8081, db:8081, db:8081",
        "--http-addr=localhost:8080, localhost:8080, ''",
        "--http-addr=127.0.0.1:8080 --advertise-addr=db, db:8080, ''",
        "--unencrypted-localhost-http, localhost:8080, ''",
        "--http-addr=localhost:8080 --advertise-http-addr=proxy:443, proxy:443, proxy:443",
        "--http-addr=:8081, '', db:8081",
        "--http-port=0, '', ''"
    })
    void anHttpPortOnTheNodesOwnLoopbackIsNotDialled(String flags, String advertised, String expected)
            throws IOException {
        ObjectMapper json = new ObjectMapper();
        JsonNode status = json.readTree("""
                {"desc": {"nodeId": 1, "address": {"addressField": "db:26257"}, "httpAddress": {"addressField": "%s"}}, "args": %s}
                """.formatted(advertised, json.writeValueAsString(flags.split(" ", -1))));

        assertThat(CockroachNode.of(status).httpAddress()).isEqualTo(expected);
    }

    @Test
    void aDescribedNameMayHaveACommaAndAnUnknownTypeIsPassedOver() throws IOException {
        String file =
                "{\"type\": %d, \"fields\": [{\"subject\": \"CommonName=Example, Inc. CA, Organization=Example,Labs\"}]}";
        ObjectMapper json = new ObjectMapper();

        assertThat(LoadedCertFile.of(json.readTree(file.formatted(0)))
                        .orElseThrow()
                        .descriptions())
                .extracting(LoadedCertFile.Described::commonName)
                .containsExactly("Example, Inc. CA");
        assertThat(LoadedCertFile.of(json.readTree(file.formatted(6)))).isEmpty();
    }
}
