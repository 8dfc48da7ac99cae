package dev.keyturn.consul.agent;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Log lines in the shapes that Consul 1.7.3, 1.16.4 and the source of later releases give them. */
class LoggedRefusalTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        {"@message":"Check registration blocked by ACLs","check":"service:web","accessorID":""} | REGISTRATION | EITHER | service:web
        {"@message":"Service deregistration blocked by ACLs","service":"web","accessorID":"0b6f"} | AGENT | DENIED | Service deregistration blocked by ACLs
        {"@message":"Node info update blocked by ACLs","node":"0b6f"} | NODE_SYNC | DENIED | Node info update blocked by ACLs
        {"@message":"Coordinate update blocked by ACLs"} | AGENT | DENIED | Coordinate update blocked by ACLs
        {"@message":"Coordinate update error","error":"rpc error making call: ACL not found"} | AGENT | UNKNOWN_TOKEN | Coordinate update error
        {"@message":"Request error","error":"ACL not found","from":"10.0.0.1:364","method":"GET","url":"/v1/kv/a?token=x"} | REQUEST | UNKNOWN_TOKEN | GET /v1/kv/a from 10.0.0.1
        {"@message":"Request error","error":"ACL not found","from":"[::1]:1","method":"GET","url":"/v1/acl/token/self"} | REQUEST | UNKNOWN_TOKEN | GET /v1/acl/token/self from [::1]
        {"@message":"Request error","error":"ACL not found","from":"[::1]:1","method":"GET","url":"/v1/acl/token/0b6f?consistent=&keyturn-probe="} | PROBE | UNKNOWN_TOKEN | GET /v1/acl/token/0b6f from [::1]
        {"@message":"Request error","error":"ACL not found","from":"[::1]:1","method":"GET","url":"/v1/acl/token/0b6f?consistent="} | REQUEST | UNKNOWN_TOKEN | GET /v1/acl/token/0b6f from [::1]
        {"@message":"RPC failed to server","error":"ACL not found","method":"ConnectCA.Sign"} | FETCH | UNKNOWN_TOKEN | ConnectCA.Sign
        {"@message":"RPC failed to server","error":"ACL not found","method":"ACL.TokenRead"} | CALL | UNKNOWN_TOKEN | ACL.TokenRead
        {"@message":"RPC failed to server","error":"rpc error making call: ACL not found","method":"PreparedQuery.Execute"} | LOOKUP | UNKNOWN_TOKEN | DNS
        {"@message":"Failed to handle update from watch","service_id":"web-sidecar-proxy","id":"leaf","error":"error filling agent cache: ACL not found"} | FETCH | UNKNOWN_TOKEN | Failed to handle update from watch web-sidecar-proxy leaf
        {"@message":"Watch errored","type":"key","error":"Unexpected response code: 403 (Permission denied: token with AccessorID '0b6f' lacks permission)"} | OTHER | DENIED | Watch errored key
        """)
    void aRefusalHasItsKindCauseAndSubject(
            String line, LoggedRefusal.Kind kind, LoggedRefusal.Cause cause, String subject) {
        assertThat(LoggedRefusal.of(line, true))
                .get()
                .extracting(LoggedRefusal::kind, LoggedRefusal::cause, LoggedRefusal::subject)
                .containsExactly(kind, cause, subject);
    }

    @Test
    void anOldAgentDeregistersWithTheTokenThatRegistered() {
        assertThat(LoggedRefusal.of(
                                "{\"@message\":\"Service deregistration blocked by ACLs\",\"service\":\"web\"}", false)
                        .flatMap(LoggedRefusal::part))
                .contains("web");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "not json",
                "{\"@message\":\"subscribe call failed\",\"err\":\"ACL not found\",\"topic\":1,\"key\":\"web\"}",
                "[]",
                "{\"@message\":\"Check is now critical\"}",
                "{\"@message\":\"RPC failed to server\",\"error\":\"EOF\",\"method\":\"Health.ServiceNodes\"}"
            })
    void otherLinesAreNotRefusals(String line) {
        assertThat(LoggedRefusal.of(line, true)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "session/renew/1, true",
        "kv/consul-esm/leader, true",
        "txn, true",
        "health/service/consul-esm?passing, true",
        "health/state/any, true",
        "catalog/nodes, true",
        "coordinate/update, true",
        "health/service/web, false",
        "kv/web, false"
    })
    void whicheverRequestOfEsmIsRefusedFirstFitsIt(String path, boolean fits) {
        String line = "{\"error\":\"ACL not found\",\"method\":\"GET\",\"url\":\"/v1/" + path
                + "\",\"from\":\"127.0.0.1:4\"}";
        assertThat(LoggedRefusal.of(line, true).orElseThrow().fitsEsm()).isEqualTo(fits);
    }
}
