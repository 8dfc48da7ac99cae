package dev.keyturn.join.token;

import static java.util.Objects.requireNonNullElse;

import dev.keyturn.base.Worded;
import dev.keyturn.cockroach.CockroachProfiles;
import dev.keyturn.consul.config.AgentConfigTemplate;
import dev.keyturn.consul.tls.ConsulProfiles;
import dev.keyturn.pki.issue.CertificateProfile;
import java.util.List;
import java.util.stream.Stream;

/**
 * Holds what a join token is good for, as it was settled when the token was made.
 *
 * @param node empty for CockroachDB
 * @param trust as it was then, for when it cannot be asked
 * @param flags those of the other CockroachDB nodes that the new one must have too
 * @param config the draft of a Consul agent's configuration, or empty
 */
public record JoinTerms(
        Kind kind,
        String node,
        CertificateProfile profile,
        TrustedCas trust,
        List<String> peers,
        List<String> flags,
        String config,
        boolean encryptsGossip,
        List<String> warnings) {
    /** Stored terms may have no flags. */
    public JoinTerms {
        flags = requireNonNullElse(flags, List.of());
    }

    public JoinTerms warning(String more) {
        return new JoinTerms(
                kind,
                node,
                profile,
                trust,
                peers,
                flags,
                config,
                encryptsGossip,
                Stream.concat(warnings.stream(), Stream.of(more)).toList());
    }

    /** The kinds of folder, with their files. An empty name is a file that the kind does not have. */
    public enum Kind implements Worded {
        COCKROACH(CockroachProfiles.CA, CockroachProfiles.NODE, CockroachProfiles.NODE_KEY),
        CONSUL(ConsulProfiles.CA, AgentConfigTemplate.CERTIFICATE, AgentConfigTemplate.KEY),
        CONSUL_SERVER(ConsulProfiles.CA, AgentConfigTemplate.CERTIFICATE, AgentConfigTemplate.KEY),
        CONSUL_AUTO_ENCRYPT(ConsulProfiles.CA, "", "");

        public final String caFile;
        public final String certificateFile;
        public final String keyFile;

        Kind(String caFile, String certificateFile, String keyFile) {
            this.caFile = caFile;
            this.certificateFile = certificateFile;
            this.keyFile = keyFile;
        }

        public boolean hasCertificate() {
            return !certificateFile.isEmpty();
        }

        /** Returns where such a folder usually is. */
        public String usualFolder() {
            return this == COCKROACH ? "/var/lib/cockroach/certs" : "/etc/consul.d";
        }
    }
}
