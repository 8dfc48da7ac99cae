package dev.keyturn.cluster;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.InputFiles;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Secret;
import dev.keyturn.consul.ConsulEnvironment;
import dev.keyturn.hosts.LocalCommand;
import dev.keyturn.hosts.Login;
import dev.keyturn.net.Endpoint;
import dev.keyturn.pki.Certificates;
import dev.keyturn.pki.Identity;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import okhttp3.HttpUrl;
import org.jspecify.annotations.Nullable;

/** Turns what was typed, pasted or imported into a {@link SavedCluster}. Each setter refuses bad input at once. */
public final class ClusterForm {
    public static final int HTTPS_PORT = 8501;
    private static final Pattern NAME = Pattern.compile("[\\p{L}\\p{N}][\\p{L}\\p{N} ._-]{0,63}");

    private final String name;
    private List<Endpoint> addresses = List.of();
    private String caPem = "";
    private @Nullable String serverName;
    private @Nullable Identity clientCertificate;
    private @Nullable Secret token;
    private List<Secret> passwords = List.of();
    private @Nullable Integer agentPort;
    private List<AgentAddress> agentAddresses = List.of();
    private @Nullable String via;
    private @Nullable Secret agentToken;
    private @Nullable LocalCommand tokenCommand;

    public ClusterForm(String name) {
        this.name = name(name);
    }

    static String name(String typed) {
        if (!NAME.matcher(typed.strip()).matches()) {
            throw new BadInputException(
                    typed.isBlank() ? "the cluster has no name" : "'" + typed + "' cannot name a cluster",
                    "use up to 64 letters, digits, spaces, dots, dashes and underscores");
        }
        return typed.strip();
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
        form.via = saved.via();
        form.agentToken = saved.agentToken();
        form.tokenCommand = saved.tokenCommand();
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
        addresses = endpoints(pasted, HTTPS_PORT);
        return this;
    }

    static List<Endpoint> endpoints(String pasted, int defaultPort) {
        if (Stream.of(pasted.split("[,\\s]+", -1))
                .anyMatch(each -> PlainText.hideSecrets(each).equals(Secret.REDACTED))) {
            // It would otherwise be looked up in DNS, and repeated in the error.
            throw new BadInputException("an address looks like a token", "give the server's host and port there");
        }
        return Stream.of(pasted.split("[,\\s\\u00a0]+", -1))
                .filter(each -> !each.isEmpty())
                .map(each -> Endpoint.parse(each, defaultPort))
                .distinct()
                .toList();
    }

    public ClusterForm authorities(List<X509Certificate> certificates) {
        caPem = Certificates.toPem(certificates.stream().distinct().toList());
        return this;
    }

    /** For the encrypted files that are read from here on. They are not saved. */
    public ClusterForm passwords(List<Secret> given) {
        passwords = given;
        return this;
    }

    /** A file or a folder. */
    public ClusterForm caPath(Path path) {
        return authorities(Certificates.readAuthorities(path, passwords));
    }

    /** Blank for none. */
    public ClusterForm serverName(String typed) {
        serverName = hostName(typed);
        return this;
    }

    static @Nullable String hostName(String typed) {
        String text = typed.strip();
        try {
            return text.isEmpty()
                    ? null
                    : new HttpUrl.Builder().scheme("https").host(text).build().host();
        } catch (IllegalArgumentException e) {
            throw new BadInputException(
                    "'" + text + "' is not a server name",
                    "write a name from the certificate, like server.dc1.consul",
                    e);
        }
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
                InputFiles.readCredential(InputFiles.path(certificate)),
                certificate,
                InputFiles.readCredential(InputFiles.path(keyFile)),
                keyFile,
                passwords));
    }

    public ClusterForm token(Secret secret) {
        token = secret;
        tokenCommand = null;
        return this;
    }

    /** It prints the token, and none is saved. */
    public ClusterForm tokenCommand(String typed) {
        tokenCommand = LocalCommand.of(typed, "the token command");
        token = Secret.of("");
        return this;
    }

    public ClusterForm agentToken(@Nullable Secret secret) {
        agentToken = secret;
        return this;
    }

    /** Blank for none. */
    public ClusterForm via(String typed) {
        via = bastion(typed);
        return this;
    }

    static @Nullable String bastion(String typed) {
        if (PlainText.hideSecrets(typed.strip()).equals(Secret.REDACTED)) {
            throw new BadInputException("the ssh destination looks like a token", "give the host's name there");
        }
        return typed.isBlank() ? null : new Login(typed.strip(), false).ssh();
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
        if (token.equals(agentToken)) {
            throw new BadInputException("the token for client agents is the management token", "give a weaker one");
        }
        return new SavedCluster(
                name,
                addresses,
                caPem,
                serverName,
                clientCertificate,
                token,
                agentPort,
                agentAddresses,
                via,
                agentToken,
                tokenCommand);
    }
}
