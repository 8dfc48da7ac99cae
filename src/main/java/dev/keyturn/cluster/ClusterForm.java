package dev.keyturn.cluster;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.InputFiles;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Secret;
import dev.keyturn.consul.ConsulEnvironment;
import dev.keyturn.net.Endpoint;
import dev.keyturn.pki.Certificates;
import dev.keyturn.pki.Identity;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import okhttp3.HttpUrl;
import org.jspecify.annotations.Nullable;

/** Turns what was typed, pasted or imported into a {@link SavedCluster}. Each setter refuses bad input at once. */
public final class ClusterForm {
    static final int HTTPS_PORT = 8501;
    private static final Pattern NAME = Pattern.compile("[\\p{L}\\p{N}][\\p{L}\\p{N} ._-]{0,63}");

    private final String name;
    private List<Endpoint> addresses = List.of();
    private String caPem = "";
    private @Nullable String serverName;
    private @Nullable Identity clientCertificate;
    private @Nullable Secret token;
    private @Nullable Integer agentPort;
    private List<AgentAddress> agentAddresses = List.of();

    public ClusterForm(String name) {
        this.name = name.strip();
        if (!NAME.matcher(this.name).matches()) {
            throw new BadInputException(
                    this.name.isEmpty() ? "the cluster has no name" : "'" + name + "' cannot name a cluster",
                    "use up to 64 letters, digits, spaces, dots, dashes and underscores");
        }
    }

    public static ClusterForm editing(SavedCluster saved) {
        ClusterForm form = new ClusterForm(saved.name());
        form.addresses = saved.addresses();
        form.caPem = saved.caPem();
        form.serverName = saved.serverName();
        form.clientCertificate = saved.clientCertificate();
        form.token = saved.token();
        form.agentPort = saved.agentPort();
        form.agentAddresses = saved.agentAddresses();
        return form;
    }

    /** Takes every variable that is set, except the token, which a caller may have from elsewhere. */
    public ClusterForm environment(ConsulEnvironment consul) {
        if (!consul.address().isEmpty()) {
            addresses(consul.address());
        }
        if (!consul.caPath().isEmpty()) {
            caPath(InputFiles.path(consul.caPath()));
        }
        if (!consul.serverName().isEmpty()) {
            serverName(consul.serverName());
        }
        return clientCertificateFiles(consul.clientCertificate(), consul.clientKey());
    }

    /** Separated by commas or white space, and tried in this order. */
    public ClusterForm addresses(String pasted) {
        if (Stream.of(pasted.split("[,\\s]+", -1))
                .anyMatch(each -> PlainText.hideUuids(each).equals(Secret.REDACTED))) {
            // It would otherwise be looked up in DNS, and repeated in the error.
            throw new BadInputException("an address looks like a token", "give the server's host and port there");
        }
        addresses = Stream.of(pasted.split("[,\\s\\u00a0]+", -1))
                .filter(each -> !each.isEmpty())
                .map(each -> Endpoint.parse(each, HTTPS_PORT))
                .distinct()
                .toList();
        return this;
    }

    public ClusterForm authorities(List<X509Certificate> certificates) {
        caPem = Certificates.toPem(certificates.stream().distinct().toList());
        return this;
    }

    /** A file, or a folder in which every file with a PEM certificate counts. */
    public ClusterForm caPath(Path path) {
        if (!Files.isDirectory(path)) {
            return authorities(Certificates.read(InputFiles.read(path), path.toString()));
        }
        List<X509Certificate> found = new ArrayList<>();
        try (Stream<Path> files = Files.list(path)) {
            for (Path file : files.filter(Files::isRegularFile).sorted().toList()) {
                byte[] content = InputFiles.read(file);
                if (InputFiles.text(content).contains("CERTIFICATE-----")) {
                    found.addAll(Certificates.read(content, file.toString()));
                }
            }
        } catch (IOException e) {
            throw new BadInputException(
                    "cannot read " + path + ": " + InputFiles.reason(e), "check its permissions", e);
        }
        if (found.isEmpty()) {
            throw new BadInputException("no certificate was found in the folder " + path, "choose the CA's file");
        }
        return authorities(found);
    }

    /** Blank for none. */
    public ClusterForm serverName(String typed) {
        String text = typed.strip();
        try {
            serverName = text.isEmpty()
                    ? null
                    : new HttpUrl.Builder().scheme("https").host(text).build().host();
        } catch (IllegalArgumentException e) {
            throw new BadInputException(
                    "'" + text + "' is not a server name",
                    "write a name from the certificate, like server.dc1.consul",
                    e);
        }
        return this;
    }

    public ClusterForm clientCertificate(@Nullable Identity identity) {
        clientCertificate = identity;
        return this;
    }

    /** With both paths blank nothing changes. With no key's path, the certificate's file must hold the key too. */
    public ClusterForm clientCertificateFiles(String certificate, String key) {
        if (certificate.isBlank()) {
            if (!key.isBlank()) {
                throw new BadInputException("a client key was given without its certificate", "give both");
            }
            return this;
        }
        String keyFile = key.isBlank() ? certificate : key;
        return clientCertificate(Identity.read(
                InputFiles.read(InputFiles.path(certificate)),
                certificate,
                InputFiles.read(InputFiles.path(keyFile)),
                keyFile));
    }

    public ClusterForm token(Secret secret) {
        token = secret;
        return this;
    }

    public boolean hasToken() {
        return token != null;
    }

    /** Blank for the port that the agent at the cluster's address has. */
    public ClusterForm agentPort(String typed) {
        String text = typed.strip();
        if (!text.isEmpty() && (!text.matches("[1-9]\\d{0,4}") || Integer.parseInt(text) > 65_535)) {
            throw new BadInputException("'" + text + "' is not a port", "write a number from 1 to 65535");
        }
        agentPort = text.isEmpty() ? null : Integer.valueOf(text);
        return this;
    }

    public ClusterForm agentAddresses(List<String> lines) {
        agentAddresses = lines.stream()
                .filter(line -> !line.isBlank())
                .map(AgentAddress::parse)
                .toList();
        return this;
    }

    public SavedCluster build() {
        if (addresses.isEmpty()) {
            throw new BadInputException(
                    "the cluster has no address",
                    "give a server's HTTPS address (--consul URL, or --from-env with CONSUL_HTTP_ADDR)");
        }
        if (token == null) {
            throw new BadInputException(
                    "no token was given",
                    "give one with acl:write (--token-file F, or CONSUL_HTTP_TOKEN with --from-env)");
        }
        return new SavedCluster(
                name, addresses, caPem, serverName, clientCertificate, token, agentPort, agentAddresses);
    }
}
