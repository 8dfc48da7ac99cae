package dev.keyturn.pki.file;

import java.util.List;
import java.util.stream.Stream;

/** Tells what the key of a certificate file is usually called. */
public final class KeyNames {
    private KeyNames() {}

    public static List<String> beside(String certificatePath) {
        String stem = stem(certificatePath);
        // The last is as certbot names them.
        return Stream.of(
                        stem + ".key",
                        stem + "-key.pem",
                        stem + ".key.pem",
                        stem.replaceFirst("(?<![^/\\\\])(fullchain|cert)$", "privkey") + ".pem")
                .filter(path -> !path.equals(stem + ".pem"))
                .toList();
    }

    /** Returns the key's path as Consul names it for a PEM file, and as CockroachDB does for any other. */
    public static String usual(String certificatePath) {
        return stem(certificatePath) + (certificatePath.endsWith(".pem") ? "-key.pem" : ".key");
    }

    private static String stem(String path) {
        return path.replaceFirst("\\.[^./\\\\]*$", "");
    }
}
