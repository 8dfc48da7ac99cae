package dev.keyturn.lab;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Applies to every test, through JUnit's service loader. */
public final class EveryTest implements BeforeAllCallback, BeforeEachCallback, AfterEachCallback {
    private static volatile boolean serversAllowed = true;

    /** Keeps {@code mvn test} free of servers. */
    static void requireServersAllowed() {
        assertThat(serversAllowed)
                .as("a test that starts a server is marked @RealServers")
                .isTrue();
    }

    @Override
    public void beforeAll(ExtensionContext context) {
        // A limit is there to end a test that has failed, so it is long enough for a busy machine.
        Awaitility.setDefaultTimeout(Duration.ofSeconds(60));
        Awaitility.setDefaultPollDelay(Duration.ZERO);
        Awaitility.setDefaultPollInterval(Duration.ofMillis(50));
        beforeEach(context);
    }

    @Override
    public void beforeEach(ExtensionContext context) {
        serversAllowed = context.getTags().contains("servers");
    }

    @Override
    public void afterEach(ExtensionContext context) {
        assertThat(Tripwire.takeUntripped())
                .as("faults that were never injected")
                .isEmpty();
    }
}
