package dev.keyturn.lab;

import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.api.Tag;

/** The test needs a real Consul, CockroachDB, Vault or sshd. {@code mvn verify} runs it, and {@code mvn test} does not. */
@Tag("servers")
@Inherited
@Retention(RetentionPolicy.RUNTIME)
public @interface RealServers {}
