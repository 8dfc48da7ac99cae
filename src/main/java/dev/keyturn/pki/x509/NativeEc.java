package dev.keyturn.pki.x509;

import dev.keyturn.consul.service.Service;
import java.security.Provider;
import java.security.Security;
import java.util.Locale;
import java.util.Optional;
import org.conscrypt.Conscrypt;
import org.jspecify.annotations.Nullable;

/**
 * Offers BoringSSL's ECDSA and EC key generation ahead of the JDK's, which cost several times as much in each handshake. It offers nothing on a
 * platform that Conscrypt has no library for, and the JDK takes over any key that it refuses. TLS and path validation stay the JDK's.
 */
public final class NativeEc extends Provider {
    static {
        Security.insertProviderAt(new NativeEc(), 1);
    }

    /** The library is loaded at the first use, since most commands verify nothing. */
    private static final class Library {
        static final Optional<Provider> PROVIDER =
                Conscrypt.isAvailable() ? Optional.of(Conscrypt.newProvider()) : Optional.empty();
    }

    private NativeEc() {
        super("NativeEc", "1", "BoringSSL's ECDSA and EC key generation");
    }

    /** Makes sure that it is among the providers. */
    public static void install() {
        // Initializing the class has done that.
    }

    /** Loads the library, unless that has been done. */
    public static boolean isAvailable() {
        return Library.PROVIDER.isPresent();
    }

    @Override
    public @Nullable Service getService(String type, String algorithm) {
        boolean offered = type.equals("Signature")
                ? algorithm.toUpperCase(Locale.ROOT).endsWith("WITHECDSA")
                : type.equals("KeyPairGenerator") && algorithm.equals("EC");
        return offered
                ? Library.PROVIDER
                        .map(library -> library.getService(type, algorithm))
                        .orElse(null)
                : null;
    }
}
