package dev.keyturn.base;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.keyturn.lab.Io;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class ErrorCodeTest {
    @Test
    void theManualHasEveryCode() {
        String manual = Io.filesUnder(Path.of("docs")).stream()
                .filter(file -> file.toString().endsWith(".md"))
                .map(Io::read)
                .collect(joining());
        assertThat(ErrorCode.values())
                .allSatisfy(code -> assertThat(manual.contains("`" + code.word() + "`"))
                        .as(code.word())
                        .isTrue());
    }

    @Test
    void onlyABlockerCanBeNamedAsOne() {
        assertThat(ErrorCode.ofBlocker("no-holder")).isEqualTo(ErrorCode.NO_HOLDER);
        assertThatThrownBy(() -> ErrorCode.ofBlocker("unreachable")).hasMessage("there is no blocker 'unreachable'");
    }
}
