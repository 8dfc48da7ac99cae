package dev.keyturn.cluster.saved;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Secret;
import dev.keyturn.base.file.InputFiles;
import dev.keyturn.consul.client.ConsulEnvironment;
import dev.keyturn.host.LocalCommand;
import dev.keyturn.pki.file.CertifiedKey;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Adds a Consul cluster's tokens, client certificate and agent addresses to the shared fields. */
public final class ConsulForm extends ConnectionForm<ConsulForm> {
    public static final int HTTPS_PORT = 8501;

    private @Nullable CertifiedKey clientCertificate;
    private @Nullable Secret token;
    private @Nullable Integer agentPort;
    private List<AgentAddress> agentAddresses = List.of();
    private @Nullable Secret agentToken;
    private @Nullable LocalCommand tokenCommand;

    public ConsulForm(String name) {
        this(name, null);
    }

    public ConsulForm(String name, @Nullable SavedConsul editing) {
        super(name, editing, HTTPS_PORT);
        if (editing != null) {
            clientCertificate = editing.clientCertificate();
            token = editing.token();
            agentPort = editing.agentPort();
            agentAddresses = editing.agentAddresses();
            agentToken = editing.agentToken();
            tokenCommand = editing.tokenCommand();
        }
    }

    @Override
    ConsulForm self() {
        return this;
    }

    /** Takes every variable that is set, except the token, which a caller may have from elsewhere. */
    public ConsulForm environment(ConsulEnvironment consul) {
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

    public ConsulForm clientCertificate(@Nullable CertifiedKey identity) {
        clientCertificate = identity;
        return this;
    }

    /** With both paths blank nothing changes. With no key's path, the certificate's file must hold the key too. */
    public ConsulForm clientCertificateFiles(String certificate, String key) {
        if (certificate.isBlank()) {
            if (!key.isBlank()) {
                throw new BadInputException("a client key was given without its certificate", "give both");
            }
            return this;
        }
        String keyFile = key.isBlank() ? certificate : key;
        return clientCertificate(CertifiedKey.read(
                InputFiles.readCredential(InputFiles.path(certificate)),
                certificate,
                InputFiles.readCredential(InputFiles.path(keyFile)),
                keyFile,
                passwords));
    }

    public ConsulForm token(Secret secret) {
        token = secret;
        tokenCommand = null;
        return this;
    }

    /** The command prints the token each time, and no token is saved. */
    public ConsulForm tokenCommand(String typed) {
        tokenCommand = LocalCommand.of(typed, "the token command");
        token = Secret.of("");
        return this;
    }

    public ConsulForm agentToken(@Nullable Secret secret) {
        agentToken = secret;
        return this;
    }

    public boolean hasToken() {
        return token != null;
    }

    /** A blank text means the port of the agent at the cluster's address. */
    public ConsulForm agentPort(String typed) {
        String text = typed.strip();
        if (!text.isEmpty() && (!text.matches("[1-9]\\d{0,4}") || Integer.parseInt(text) > 65_535)) {
            throw new BadInputException("'" + text + "' is not a port", "write a number from 1 to 65535");
        }
        agentPort = text.isEmpty() ? null : Integer.valueOf(text);
        return this;
    }

    public ConsulForm agentAddresses(List<String> lines) {
        agentAddresses = lines.stream()
                .filter(line -> !line.isBlank())
                .map(AgentAddress::parse)
                .toList();
        return this;
    }

    public SavedConsul build() {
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
        return new SavedConsul(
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
