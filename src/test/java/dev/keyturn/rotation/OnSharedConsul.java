package dev.keyturn.rotation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keyturn.lab.Admin;
import dev.keyturn.lab.RawConsul;
import dev.keyturn.lab.RealConsul;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The ground for tests that rotate on the shared real cluster. Each leaves no marker behind. */
abstract class OnSharedConsul {
    static final String READ_KEYS = "key_prefix \"\" { policy = \"read\" }";

    @RegisterExtension
    final Admin admin = new Admin();

    final String name = "token " + UUID.randomUUID().toString().substring(0, 8);
    RealConsul consul;
    RawConsul api;
    RawConsul.Token own;

    @BeforeEach
    final void connect() {
        consul = RealConsul.shared();
        consul.resetSlots();
        api = consul.admin();
        own = admin.connect(consul);
    }

    @AfterEach
    final void noMarkerIsLeft() {
        if (api != null) {
            assertThat(api.markers()).isEmpty();
        }
    }

    final String newSecret(Admin.Result rotation) {
        return api.secretOf(rotation.text("newAccessor"));
    }

    final String pauseCode(Admin.Result rotation) {
        assertThat(rotation.exits(3).text("state")).isEqualTo("paused");
        return rotation.json().at("/pause/code").asText();
    }
}
