package dev.keyturn.ui.common;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keyturn.base.file.InputFiles;
import org.junit.jupiter.api.Test;

class TextsTest {
    @Test
    void noKeyIsDefinedTwice() {
        assertThat(InputFiles.resource(Texts.class, "texts.properties")
                        .lines()
                        .filter(line -> line.matches("[a-z][\\w.-]*=.*"))
                        .map(line -> line.substring(0, line.indexOf('='))))
                .hasSizeGreaterThan(500)
                .doesNotHaveDuplicates();
    }
}
