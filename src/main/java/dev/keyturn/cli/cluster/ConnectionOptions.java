package dev.keyturn.cli.cluster;

import static java.util.Objects.requireNonNullElse;

import dev.keyturn.app.clusters.Clusters;
import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Cancellation;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Secret;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.common.Subcommand;
import dev.keyturn.cli.common.Terminal;
import dev.keyturn.cluster.live.ConnectionReport;
import dev.keyturn.cluster.saved.ConnectionForm;
import dev.keyturn.cluster.saved.ConsulForm;
import dev.keyturn.cluster.saved.SavedConsul;
import dev.keyturn.consul.client.ConsulEnvironment;
import dev.keyturn.consul.client.TokenText;
import dev.keyturn.net.tls.ConnectionException;
import dev.keyturn.pki.file.Certificates;
import dev.keyturn.pki.file.CertifiedKey;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** These options say how a cluster is reached, for {@code cluster add} and {@code cluster update}. */
final class ConnectionOptions {
    @Option(
            names = "--consul",
            paramLabel = "URL[,URL]",
            description = "Addresses, tried in turn. With no scheme and no port: https and 8501.")
    private List<String> addresses = new ArrayList<>();

    @Option(
            names = "--ca-file",
            paramLabel = "F",
            description = "The cluster's CA, as a file or a folder. Default: the system's CAs.")
    private @Nullable String caFile;

    @Option(
            names = "--trust-fingerprint",
            paramLabel = "SHA256",
            description = "Trust the CA that the server sends, if it has this fingerprint.")
    private @Nullable String fingerprint;

    @Option(names = "--token-file", paramLabel = "F", description = "Holds the secret of a token with acl:write.")
    private @Nullable String tokenFile;

    @Option(
            names = "--token-command",
            paramLabel = "COMMAND",
            description = "Prints that token each time it is needed, so that none is saved.")
    private @Nullable String tokenCommand;

    @Option(
            names = "--agent-token-file",
            paramLabel = "F",
            description =
                    "Holds a weaker token, with agent:write, node:read and service:read. Client agents then never see the other.")
    private @Nullable String agentTokenFile;

    @Option(
            names = "--via",
            paramLabel = "BASTION",
            description = "An ssh destination through which everything is reached. '' for none.")
    private @Nullable String via;

    @Option(
            names = "--server-name",
            paramLabel = "N",
            description = "The name in the server's certificate, if it is not the address.")
    private @Nullable String serverName;

    @Option(names = "--client-cert", paramLabel = "F", description = "A client certificate, for verify_incoming.")
    private @Nullable String clientCertificate;

    @Option(names = "--client-key", paramLabel = "F", description = "Its key.")
    private @Nullable String clientKey;

    @Option(
            names = "--key-password-file",
            paramLabel = "F",
            description = "Opens an encrypted key or store among these files. It is not saved.")
    private @Nullable String keyPasswordFile;

    private @Nullable List<Secret> passwords;

    @Option(
            names = "--agent-port",
            paramLabel = "PORT",
            description = "The agents' API port. Default: that of the agent at the address.")
    private @Nullable String agentPort;

    @Option(
            names = "--agent-address",
            paramLabel = "NODES=[HOST]:PORT",
            description = "Where some agents' API is instead, also as NODES=URL. The first match counts.")
    private List<String> agentAddresses = new ArrayList<>();

    @Option(
            names = "--from-env",
            description = "Take what is not given here from CONSUL_HTTP_ADDR and the other CONSUL_* variables.")
    private boolean fromEnvironment;

    @Option(names = "--read-only", description = "Save the cluster even if the token lacks acl:write.")
    private boolean readOnly;

    /** Saves the form's cluster as a new one or, given the one that is being edited, in its place. */
    ConnectionReport save(Clusters clusters, @Nullable SavedConsul before, ConsulForm form) {
        return saveTrusting(form, () -> clusters.save(before, form.build(), readOnly, Cancellation.never()));
    }

    SavedConsul fill(ConsulForm form, CommandContext cli) {
        Terminal terminal = cli.terminal;
        form.passwords(passwords(cli));
        if (fromEnvironment) {
            importEnvironment(form, cli);
        }
        fillShared(form, addresses, cli);
        if (clientCertificate != null) {
            byte[] certificate = terminal.read(clientCertificate);
            String keyFile = requireNonNullElse(clientKey, clientCertificate);
            form.clientCertificate(CertifiedKey.read(
                    certificate,
                    Terminal.nameOf(clientCertificate),
                    keyFile.equals(clientCertificate) ? certificate : terminal.read(keyFile),
                    Terminal.nameOf(keyFile),
                    passwords(cli)));
        } else if (clientKey != null) {
            throw new BadInputException("--client-key needs --client-cert", "give both");
        }
        if (agentPort != null) {
            form.agentPort(agentPort);
        }
        if (!agentAddresses.isEmpty()) {
            form.agentAddresses(agentAddresses);
        }

        if (agentTokenFile != null) {
            form.agentToken(terminal.parse(agentTokenFile, TokenText::parse));
        }
        if (tokenCommand != null && tokenFile != null) {
            throw new BadInputException("the token was given in two ways", "either --token-file or --token-command");
        }
        if (tokenCommand != null) {
            form.tokenCommand(tokenCommand);
        } else if (tokenFile != null) {
            form.token(terminal.parse(tokenFile, TokenText::parse));
        } else if (!form.hasToken() && terminal.prompt().isPresent()) {
            form.token(TokenText.parse(
                    Subcommand.askSecret(cli, "Consul token: ", "pass --token-file F")
                            .reveal(),
                    "the typed token"));
        }
        return form.build();
    }

    /** Fills in what every kind of cluster has. What was not given stays as it is. */
    void fillShared(ConnectionForm<?> form, List<String> typedAddresses, CommandContext cli) {
        if (!typedAddresses.isEmpty()) {
            form.addresses(String.join(",", typedAddresses));
        }
        if (caFile != null) {
            form.authorities(cli.terminal.readCertificates(caFile, passwords(cli)));
        }
        Optional.ofNullable(serverName).ifPresent(form::serverName);
        Optional.ofNullable(via).ifPresent(form::via);
    }

    void requireNothingOfConsul() {
        if (!addresses.isEmpty()
                || !agentAddresses.isEmpty()
                || fromEnvironment
                || Stream.of(tokenFile, tokenCommand, agentTokenFile, clientCertificate, clientKey, agentPort)
                        .anyMatch(Objects::nonNull)) {
            throw new BadInputException(
                    "some of these options are for Consul, and others for CockroachDB",
                    "a cluster is of one kind; add the other under a name of its own");
        }
    }

    /** A CA that the server offers is trusted, for a second try, only if its fingerprint was given. */
    <T> T saveTrusting(ConnectionForm<?> form, Supplier<T> saving) {
        try {
            return saving.get();
        } catch (ConnectionException e) {
            X509Certificate offered = e.offeredAuthority().orElseThrow(() -> e);
            if (fingerprint == null) {
                throw new KeyturnException(
                        e.code(),
                        e.getMessage(),
                        e.hint() + "; or compare that fingerprint with your CA's, and pass it as --trust-fingerprint",
                        e);
            }
            if (!Certificates.fingerprint(offered).equalsIgnoreCase(fingerprint.replaceAll("[:\\s]", ""))) {
                throw new KeyturnException(e.code(), e.getMessage(), "that is not the fingerprint you gave", e);
            }
            form.authorities(List.of(offered));
            return saving.get();
        }
    }

    private List<Secret> passwords(CommandContext cli) {
        if (passwords == null) {
            passwords = cli.terminal.readPasswords(keyPasswordFile);
        }
        return passwords;
    }

    private void importEnvironment(ConsulForm form, CommandContext cli) {
        ConsulEnvironment consul = new ConsulEnvironment(cli.wiring.environment());
        form.environment(consul);
        if (tokenFile == null) {
            consul.token().ifPresent(form::token);
        }
        if (consul.asksToSkipVerification()) {
            cli.terminal.tell("keyturn: CONSUL_HTTP_SSL_VERIFY is ignored; Keyturn always verifies TLS");
        }
    }
}
