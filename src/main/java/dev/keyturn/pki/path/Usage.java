package dev.keyturn.pki.path;

import dev.keyturn.pki.issue.CertificateProfile;
import dev.keyturn.pki.x509.Cert;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** An end of a TLS connection. Go wants every certificate on the path to allow it, the root too. */
public enum Usage {
    SERVER("serverAuth"),
    CLIENT("clientAuth");

    private final String word;

    Usage(String word) {
        this.word = word;
    }

    /** Returns its name as OpenSSL spells it. */
    public String word() {
        return word;
    }

    public boolean isAllowedBy(Cert cert) {
        return this == SERVER
                ? cert.extensions().forServers()
                : cert.extensions().forClients();
    }

    boolean isWantedBy(CertificateProfile profile) {
        return this == SERVER ? profile.forServers() : profile.forClients();
    }

    /** Names the first CA above the leaf that does not allow it. */
    Optional<String> barredOn(List<Cert> path) {
        return IntStream.range(1, path.size())
                .filter(i -> !isAllowedBy(path.get(i)))
                .mapToObj(i -> PathRules.mention(path, i) + " does not allow " + word)
                .findFirst();
    }
}
