package dev.keyturn.consul;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Log lines in the shapes that Consul 1.7.3 writes. */
class RefusalTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {"@message":"Check registration blocked by ACLs","check":"service:web","accessorID":""} | EITHER | service:web
            {"@message":"Coordinate update blocked by ACLs"} | DENIED | Coordinate update blocked by ACLs
            {"@message":"Coordinate update error","error":"rpc error making call: ACL not found"} | UNKNOWN_TOKEN | Coordinate update error
            {"@message":"Request error","error":"ACL not found","from":"10.0.0.1:364","method":"GET","url":"/v1/kv/a?token=x"} | UNKNOWN_TOKEN | GET /v1/kv/a from 10.0.0.1
            {"@message":"Request error","error":"ACL not found","from":"[::1]:1","method":"GET","url":"/v1/acl/token/self"} | UNKNOWN_TOKEN | GET /v1/acl/token/self from [::1]
            {"@message":"RPC failed to server","error":"ACL not found","method":"ConnectCA.Sign"} | UNKNOWN_TOKEN | ConnectCA.Sign
            """)
    void aRefusalHasItsCauseAndSubject(String line, Refusal.Cause cause, String subject) {
        assertThat(Refusal.of(line))
                .get()
                .extracting(Refusal::cause, Refusal::subject)
                .containsExactly(cause, subject);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "not json",
                "[]",
                "{\"@message\":\"Check is now critical\"}",
                "{\"@message\":\"RPC failed to server\",\"error\":\"ACL not found\",\"method\":\"ACL.TokenRead\"}",
                "{\"@message\":\"Request error\",\"error\":\"ACL not found\",\"method\":\"GET\",\"url\":\"/v1/acl/token/0b6f1c2e?consistent=\"}"
            })
    void otherLinesAreNotRefusals(String line) {
        assertThat(Refusal.of(line)).isEmpty();
    }
}
