package dev.keyturn.consul.tls;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.pki.issue.CertificateProfile;
import dev.keyturn.pki.x509.HostNames;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Describes the certificates that Consul expects in one datacenter. An agent's role is nothing but a name in its certificate. */
public record ConsulProfiles(String datacenter, String domain) {
    public static final String CA = "consul-agent-ca.pem";

    public ConsulProfiles {
        if (!datacenter.matches("[a-z0-9_-]{1,63}")) {
            throw new BadInputException(
                    "'" + datacenter + "' is not a datacenter's name", "write it as Consul does, in lower case");
        }
        if (HostNames.parse(List.of("cli." + datacenter + "." + domain)).size() != 1) {
            throw new BadInputException("'" + domain + "' is not a domain", "Consul's own is 'consul'");
        }
    }

    public CertificateProfile server(List<String> hosts) {
        return agent("server", hosts);
    }

    public CertificateProfile client(List<String> hosts) {
        hosts.forEach(this::refuseServerName);
        return agent("client", hosts);
    }

    public CertificateProfile cli() {
        return new CertificateProfile(name("cli"), "", List.of(name("cli"), "localhost"), false, true);
    }

    /** Whoever holds such a name is taken for a server, and is given all of the cluster's state. */
    public void refuseServerName(String name) {
        if (name.matches("(?i)(server\\.|\\*).*|.*\\.server\\..*\\." + Pattern.quote(domain))) {
            throw new KeyturnException(
                    ErrorCode.SERVER_NAME,
                    "'" + name + "' could pass for a Consul server",
                    "a client's name cannot be a wildcard or start with 'server.'");
        }
    }

    private CertificateProfile agent(String role, List<String> hosts) {
        return new CertificateProfile(
                name(role),
                "",
                Stream.concat(Stream.of(name(role), "localhost", "127.0.0.1"), hosts.stream())
                        .distinct()
                        .toList(),
                true,
                true);
    }

    private String name(String role) {
        return role + "." + datacenter + "." + domain.toLowerCase(Locale.ROOT);
    }
}
