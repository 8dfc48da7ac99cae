package dev.keyturn.consul.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.keyturn.base.BadInputException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TokenTextTest {
    private static final String ID = "0b6f1c2e-8f3a-4d5b-9c7d-1e2f3a4b5c6d";

    @ParameterizedTest
    @ValueSource(
            strings = {
                "%s",
                " \t%s\r\n\r\n",
                "\ufeff%s\u00a0",
                "\"%s\"",
                "# the old one\r\n#1b6f1c2e-8f3a-4d5b-9c7d-1e2f3a4b5c6d\r\n%s  # since March\r\n",
                "  # export CONSUL_HTTP_TOKEN=old\nexport CONSUL_HTTP_TOKEN=%s; # new\n",
                "// SecretID: old\nSecretID: %s",
                "$env:CONSUL_HTTP_TOKEN = \"%s\"",
                "export CONSUL_HTTP_TOKEN='%s'\n",
                "AccessorID:   1\nSecretID:     %s\nDescription:  Bootstrap Token\n",
                "{\"AccessorID\": \"1\", \"SecretID\": \"%s\", \"Local\": false}"
            })
    void findsTheSecretInWhatPeoplePaste(String form) {
        assertThat(TokenText.parse(form.replace("%s", ID), "f").reveal()).isEqualTo(ID);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                " \n",
                "%s\n%s",
                "token %s",
                "#%s",
                "CONSUL_HTTP_ADDR=c:8501\n#CONSUL_HTTP_TOKEN=%s",
                "# CONSUL_HTTP_TOKEN=%s\n",
                "\u00e9%s",
                "SecretID: %s\nSecretID: other"
            })
    void refusesTheRestWithoutRepeatingIt(String form) {
        assertThatThrownBy(() -> TokenText.parse(form.replace("%s", ID), "f"))
                .isInstanceOf(BadInputException.class)
                .hasMessageNotContaining(ID);
    }
}
