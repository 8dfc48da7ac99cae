package dev.keyturn.cert.authority;

import static java.util.stream.Collectors.joining;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Worded;
import dev.keyturn.base.file.OutputFolder;
import dev.keyturn.cockroach.CockroachProfiles;
import dev.keyturn.consul.tls.ConsulProfiles;
import dev.keyturn.pki.file.Certificates;
import dev.keyturn.pki.file.KeyNames;
import dev.keyturn.pki.file.Keys;
import dev.keyturn.pki.issue.CertificateProfile;
import dev.keyturn.pki.issue.CertificateRequest;
import dev.keyturn.pki.x509.Cert;
import java.nio.file.Path;
import java.security.KeyPair;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A certificate that is wanted with a new key, as files on this machine.
 *
 * @param user for a CockroachDB client; likewise the datacenter and the domain for Consul
 */
public record CertificateOrder(
        Kind kind,
        List<String> hosts,
        String user,
        String datacenter,
        String domain,
        @Nullable Duration lifetime) {
    /** Each kind stands for one profile. */
    public enum Kind implements Worded {
        COCKROACH_NODE,
        COCKROACH_CLIENT,
        CONSUL_SERVER,
        CONSUL_CLIENT,
        CONSUL_CLI;

        public static Kind named(String word) {
            return Worded.find(values(), word)
                    .orElseThrow(() -> new BadInputException(
                            "'" + word + "' is not a profile",
                            "choose one of "
                                    + Stream.of(values()).map(Kind::word).collect(joining(", "))));
        }

        public boolean takesHosts() {
            return this != COCKROACH_CLIENT && this != CONSUL_CLI;
        }

        public boolean isConsul() {
            return this != COCKROACH_NODE && this != COCKROACH_CLIENT;
        }
    }

    /** Holds the new leaf, and the files that were written. */
    public record Filled(Cert leaf, List<Path> files) {}

    public CertificateProfile profile() {
        if ((!kind.takesHosts() && !hosts.isEmpty()) || (kind != Kind.COCKROACH_CLIENT && !user.isEmpty())) {
            throw new BadInputException(
                    "the profile " + kind.word() + " takes no "
                            + (kind.takesHosts() || hosts.isEmpty() ? "user" : "host"),
                    "leave it out");
        }
        return switch (kind) {
            case COCKROACH_NODE -> CockroachProfiles.node(hosts);
            case COCKROACH_CLIENT -> CockroachProfiles.client(user);
            case CONSUL_SERVER -> new ConsulProfiles(datacenter, domain).server(hosts);
            case CONSUL_CLIENT -> new ConsulProfiles(datacenter, domain).client(hosts);
            case CONSUL_CLI -> new ConsulProfiles(datacenter, domain).cli();
        };
    }

    public String certificateFile() {
        return switch (kind) {
            case COCKROACH_NODE -> CockroachProfiles.NODE;
            case COCKROACH_CLIENT -> "client." + user + ".crt";
            default -> datacenter + "-" + kind.word().substring("consul-".length()) + "-consul.pem";
        };
    }

    public String keyFile() {
        return KeyNames.usual(certificateFile());
    }

    /** Writes the files, and replaces none. A CA file that is there is kept. The chain is given to the journal before any file is written. */
    public Filled fill(LeafIssuer signing, OutputFolder folder, Consumer<List<Cert>> journal) {
        CertificateProfile profile = profile();
        for (String name : List.of(certificateFile(), keyFile())) {
            if (folder.has(name)) {
                throw new KeyturnException(
                        ErrorCode.FOLDER_OCCUPIED,
                        folder.file(name) + " exists, and was left alone",
                        "choose another folder, or move it away");
            }
        }
        folder.requireWritable();
        KeyPair keys = Keys.generate();
        List<Cert> chain = signing.sign(CertificateRequest.of(keys, profile), profile, lifetime);
        Map<String, String> files = new LinkedHashMap<>();
        String roots = kind.isConsul() ? ConsulProfiles.CA : CockroachProfiles.CA;
        if (!folder.has(roots)) {
            files.put(roots, Certificates.join(signing.authority().bundle()));
        }
        files.put(keyFile(), Keys.pem(keys.getPrivate()).reveal());
        files.put(certificateFile(), Certificates.join(chain));
        journal.accept(chain);
        files.forEach(folder::write);
        return new Filled(
                chain.get(0), files.keySet().stream().map(folder::file).toList());
    }
}
