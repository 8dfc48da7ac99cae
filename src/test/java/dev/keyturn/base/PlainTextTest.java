package dev.keyturn.base;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PlainTextTest {
    @Property(seed = "2")
    void aLineHasNoControlCharacters(@ForAll String text) {
        assertThat(PlainText.line(text + "\u001b[2J\u009b\u202e").chars())
                .noneMatch(c -> Character.isISOControl(c) || c == 0x202e);
    }

    @ParameterizedTest
    @ValueSource(strings = {"plain", "a b;$(x)", "it's", "agent@web-*", "`id`\n\"", "", "~"})
    void aShellReadsAWordBackUnchanged(String word) throws Exception {
        Process shell = new ProcessBuilder("/bin/sh", "-c", "printf %s " + PlainText.shellWord(word)).start();
        assertThat(new String(shell.getInputStream().readAllBytes(), UTF_8)).isEqualTo(word);
    }

    @Test
    void aSecretPrintsRedactedAndCannotBeSerialisedByAccident() {
        Secret secret = Secret.of("hunter2");
        assertThat(secret + " " + secret.hideIn("a hunter2 b")).isEqualTo("<redacted> a <redacted> b");
        assertThat(new ObjectMapper().valueToTree(secret).toString()).doesNotContain("hunter2");
    }
}
