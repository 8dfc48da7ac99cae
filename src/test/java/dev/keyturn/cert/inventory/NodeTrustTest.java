package dev.keyturn.cert.inventory;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NodeTrustTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "read from its disk",
                "as it has loaded them",
                "named in its handshake",
                "unknown without host access",
                "inferred; its CA file takes host access"
            })
    void aBasisIsStoredInTheWordsOfTheFirstRelease(String stored) throws IOException {
        ObjectMapper json = new ObjectMapper();
        String quoted = json.writeValueAsString(stored);

        assertThat(json.writeValueAsString(json.readValue(quoted, NodeTrust.Basis.class)))
                .isEqualTo(quoted);
    }
}
