package dev.keyturn.net;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.keyturn.base.BadInputException;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EndpointTest {
    @ParameterizedTest
    @CsvSource({
        "consul.example.com,https://consul.example.com:8501",
        "10.0.0.1:443,https://10.0.0.1:443",
        "https://Consul.Example.com,https://consul.example.com:443",
        "' HTTPS://c:8501/ ',https://c:8501",
        "c:8501/ui/dc1/services?x=1#y,https://c:8501",
        "c/ui,https://c:8501",
        "https://c:1/v1/,https://c:1",
        "::1,https://[::1]:8501",
        "[fd00::2]:9,https://[fd00::2]:9",
        "[fd00::2],https://[fd00::2]:8501",
        "http://127.0.0.9:8500,http://127.0.0.9:8500",
        "https://c/consul,https://c:443/consul",
        "c:8443/infra/consul/ui/dc1/services,https://c:8443/infra/consul",
        "https://c/a%20b/v1/?token=hunter2,https://c:443/a%20b",
        "https://c:8080/_status/vars,https://c:8080",
        "unix:///run/consul.sock,unix:///run/consul.sock",
        "http://localhost:8500,http://localhost:8500"
    })
    void readsWhatPeoplePaste(String pasted, String expected) {
        assertThat(Endpoint.parse(pasted, 8501)).hasToString(expected);
    }

    @ParameterizedTest
    @CsvSource({
        "'',not an address",
        "c:99999,not an address",
        "unix://consul.sock,not an address",
        "http://10.0.0.1:8500,would expose the token",
        "http://127.0.0.1.example.com,would expose the token",
        "https://me:hunter2@c,user name",
        "https://c/0b6f1c2e-8f3a-4d5b-9c7d-1e2f3a4b5c6d?token=hunter2,looks like a token"
    })
    void refusesTheRestWithoutRepeatingASecret(String pasted, String reason) {
        assertThatThrownBy(() -> Endpoint.parse(pasted, 8501))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining(reason)
                .hasMessageNotContaining("hunter2");
    }

    @Property(seed = "4", tries = 2000)
    void whateverIsAcceptedReadsBackTheSame(@ForAll("addressLike") String pasted) {
        Endpoint endpoint;
        try {
            endpoint = Endpoint.parse(pasted, 8501);
        } catch (BadInputException e) {
            assertThat(e.hint()).isNotEmpty();
            return;
        }
        assertThat(Endpoint.parse(endpoint.toString(), 1)).isEqualTo(endpoint);
    }

    @Provide
    Arbitrary<String> addressLike() {
        return Arbitraries.of(
                        "https://",
                        "http://",
                        "a",
                        "127.0.0.1",
                        ":",
                        "85",
                        "/",
                        "ui",
                        "[",
                        "]",
                        "::1",
                        ".",
                        "@",
                        "?",
                        " ",
                        "%")
                .list()
                .ofMaxSize(7)
                .map(parts -> String.join("", parts));
    }
}
