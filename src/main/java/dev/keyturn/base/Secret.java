package dev.keyturn.base;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A token secret, passphrase or private key. It prints redacted, and only the preferences can serialise it. */
public final class Secret {
    public static final String REDACTED = "<redacted>";

    private final String value;

    private Secret(String value) {
        this.value = value;
    }

    public static Secret of(String value) {
        return new Secret(value);
    }

    /** Returns a random UUID, the only form that Consul takes for a token's secret. */
    public static Secret randomUuid() {
        return new Secret(UUID.randomUUID().toString());
    }

    public String reveal() {
        return value;
    }

    public byte[] utf8() {
        return value.getBytes(UTF_8);
    }

    public boolean isEmpty() {
        return value.isEmpty();
    }

    /** Returns the text with every occurrence of this secret redacted. */
    public String hideIn(String text) {
        return value.isEmpty() ? text : text.replace(value, REDACTED);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Secret that && MessageDigest.isEqual(utf8(), that.utf8());
    }

    @Override
    public int hashCode() {
        return value.hashCode();
    }

    @Override
    public String toString() {
        return REDACTED;
    }
}
