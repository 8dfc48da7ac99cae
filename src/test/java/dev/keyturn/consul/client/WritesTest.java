package dev.keyturn.consul.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.keyturn.consul.acl.AclApi;
import dev.keyturn.consul.acl.AclToken;
import dev.keyturn.consul.catalog.CatalogEdits;
import dev.keyturn.consul.service.StoredRegistration;
import dev.keyturn.consul.tls.ConnectApi;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.RawConsul;
import dev.keyturn.net.http.HttpPeer;
import java.security.KeyPairGenerator;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import okhttp3.Headers;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What Keyturn sends back, given replies in the shapes of Consul 1.22's source. */
class WritesTest {
    private final List<JsonNode> written = new ArrayList<>();

    @Test
    void aTokenThatLosesItsGrantsKeepsEveryOtherField() {
        AclToken token = AclToken.of(json("""
                {"AccessorID": "a", "Name": "root", "Local": false, "Future": 0, "Hash": "h",
                 "Policies": [{"ID": "p"}], "TemplatedPolicies": [{"TemplateName": "builtin/dns"}], "FutureGrants": [{}]}"""));

        assertThat(token.withoutGrants("retired").json()).isEqualTo(json("""
                {"AccessorID": "a", "Name": "root", "Local": false, "Future": 0, "Description": "retired"}"""));
    }

    @Test
    void aNewConnectRootKeepsEveryOtherSettingAndIsAlwaysCrossSigned() throws Exception {
        new ConnectApi(answering("""
                {"Provider": "consul", "Future": false, "ForceWithoutCrossSigning": true, "ModifyIndex": 7,
                 "Config": {"LeafCertTTL": "72h", "CSRMaxPerSecond": 0, "PrivateKeyType": "rsa"}}""")).rotate(KeyPairGenerator.getInstance("EC").generateKeyPair());

        assertThat(((ObjectNode) written.get(0).path("Config"))
                        .remove("PrivateKey")
                        .asText())
                .contains("PRIVATE KEY");
        assertThat(written).containsExactly(json("""
                {"Provider": "consul", "Future": false, "Config": {"LeafCertTTL": "72h", "CSRMaxPerSecond": 0}}"""));
    }

    @Test
    void theMarkerOfARotationFromFormatOneIsTakenOutAndItsTypePutBack() {
        new CatalogEdits(answering("""
                [{"CheckID": "web", "Notes": "mine [keyturn-probe-1 ttl]", "Type": ""}]""")).markers("c1", "keyturn-probe-1").unmarkChecks(Map.of());

        assertThat(written).extracting(body -> body.path("Check")).containsExactly(json("""
                {"CheckID": "web", "Notes": "mine", "Type": "ttl"}"""));
    }

    @Test
    void aPolicyThatSomebodyElseHasJustDeletedCountsAsDeleted() {
        List<String> calls = new ArrayList<>();

        new AclApi(call -> {
                    calls.add(call.toString());
                    if (call.isWrite()) {
                        throw ConsulException.of("s1", call, 404, "Cannot find policy to delete");
                    }
                    return reply("[{\"ID\": \"p\", \"Name\": \"probe\"}]");
                })
                .deletePolicy("probe");

        assertThat(calls).endsWith("DELETE /v1/acl/policy/p");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "\"Tags\": [\"a\"]",
                "\"Meta\": {\"k\": \"\"}",
                "\"Address\": \"10.0.0.1\"",
                "\"Locality\": {\"Region\": \"north\"}"
            })
    void aSidecarIsNotPutInsideAServiceFromWhichItWouldGainAField(String field) {
        StoredRegistration with = StoredRegistration.of("", json("{\"Service\": {\"ID\": \"web\", " + field + "}}"))
                .orElseThrow();
        StoredRegistration without = StoredRegistration.of(
                        "", json("{\"Service\": {\"ID\": \"web\", \"Address\": \"\", \"Meta\": null}}"))
                .orElseThrow();

        assertThat(List.of(
                        without.wouldInheritFrom(with), with.wouldInheritFrom(with), without.wouldInheritFrom(without)))
                .containsExactly(true, false, false);
    }

    @Property(seed = "13")
    void aMarkerLeavesNoTraceInAnyNotes(@ForAll String notes) {
        ObjectNode file = ConsulReply.object();
        file.putObject("ChkType").put("TTL", 1);
        file.putObject("Check").put("CheckID", "web").put("Notes", notes);
        String marked = StoredRegistration.of("", file)
                .orElseThrow()
                .withMarker(StoredRegistration.newMarker())
                .notes();
        file.withObjectProperty("Check").put("Notes", marked);

        StoredRegistration left = StoredRegistration.of("", file).orElseThrow();

        assertThat(left.wasLeftMarked()).isTrue();
        assertThat(left.checkBody().path("Notes").asText()).isEqualTo(notes);
    }

    /** Gives every read that reply, and notes the body of every write. */
    private ConsulTransport answering(String read) {
        return call -> {
            if (call.isWrite()) {
                written.add(json(new String(call.body, UTF_8)));
            }
            return reply(read);
        };
    }

    private static ConsulReply reply(String body) {
        return new ConsulReply("s1", new HttpPeer.Reply(200, Headers.of(), body.getBytes(UTF_8)));
    }

    private static JsonNode json(String text) {
        return Io.get(() -> RawConsul.JSON.readTree(text));
    }
}
