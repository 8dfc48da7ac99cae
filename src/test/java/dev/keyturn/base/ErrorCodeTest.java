package dev.keyturn.base;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class ErrorCodeTest {
    @Test
    void onlyABlockerCanBeNamedAsOne() {
        assertThat(ErrorCode.ofBlocker("no-holder")).isEqualTo(ErrorCode.NO_HOLDER);
        assertThatThrownBy(() -> ErrorCode.ofBlocker("unreachable")).hasMessage("there is no blocker 'unreachable'");
    }
}
