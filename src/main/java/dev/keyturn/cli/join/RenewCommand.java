package dev.keyturn.cli.join;

import dev.keyturn.app.wiring.Wiring;
import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Json;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.file.InputFiles;
import dev.keyturn.base.file.OutputFolder;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.common.Subcommand;
import dev.keyturn.cluster.saved.ConsulForm;
import dev.keyturn.join.renewal.CertificateRenewer;
import dev.keyturn.join.renewal.CertificateSource;
import dev.keyturn.join.renewal.ConnectAgent;
import dev.keyturn.join.renewal.ConnectSource;
import dev.keyturn.join.renewal.ListenerSource;
import dev.keyturn.net.Endpoint;
import dev.keyturn.pki.x509.Cert;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "renew",
        description =
                "On a node: renew the certificate that 'keyturn join' wrote when it is due, or fetch a service's from Consul's Connect CA. Run it as the user who owns the files.")
public final class RenewCommand extends Subcommand {
    @Option(
            names = "--dir",
            paramLabel = "D",
            required = true,
            description = "The joined folder. A service's files go to D/NAME.")
    private String folder = "";

    @Option(names = "--force", description = "Renew now, although it is not due.")
    private boolean force;

    @Option(names = "--watch", description = "Keep renewing until stopped.")
    private boolean watch;

    @Option(
            names = "--reload",
            paramLabel = "COMMAND",
            description = "A shell command to run after each change. It is tried again until it succeeds.")
    private String reload = "";

    @Option(
            names = "--address",
            paramLabel = "HOST:PORT",
            description = "The listener, if it has moved since the join.")
    private @Nullable String address;

    @Option(
            names = "--service",
            paramLabel = "NAME",
            description = "The Connect service. It takes --consul, --ca-file and --token-file.")
    private @Nullable String service;

    @Option(names = "--consul", paramLabel = "URL", description = "The agent to ask, best the one on this machine.")
    private @Nullable String consul;

    @Option(names = "--ca-file", paramLabel = "F", description = "The CA of that agent's API.")
    private @Nullable String caFile;

    @Option(
            names = "--token-file",
            paramLabel = "F",
            description = "A token with service:write. It is read anew for each call.")
    private @Nullable String tokenFile;

    @Option(
            names = "--server-name",
            paramLabel = "N",
            description = "The name that the agent's certificate has, if not its address.")
    private @Nullable String serverName;

    @Option(names = "--client-cert", paramLabel = "F", description = "Where the agent asks for a certificate.")
    private @Nullable String clientCertificate;

    @Option(names = "--client-key", paramLabel = "F", description = "Its key.")
    private @Nullable String clientKey;

    @Override
    public int run(CommandContext cli) {
        Wiring wiring = wiring(cli);
        OutputFolder output = OutputFolder.at(folder);
        try (CertificateSource source = source(wiring, output)) {
            CertificateRenewer keeper = new CertificateRenewer(
                    source,
                    output,
                    reload.strip(),
                    wiring.workstation(),
                    wiring.clock(),
                    cli.interruption.arm(),
                    cli.terminal::tell);
            if (watch) {
                cli.terminal.tell("Watching " + output + "." + nextRenewal(source));
            }
            boolean changed = watch ? keeper.watch(force) > 0 : keeper.once(force);
            Optional<Cert> leaf = source.current();
            if (json) {
                new Json()
                        .put("dir", output.toString())
                        .put("changed", changed)
                        .put("sha256", leaf.map(Cert::sha256).orElse(null))
                        .put("notAfter", leaf.map(Cert::notAfter).orElse(null))
                        .put("due", source.due().orElse(null))
                        .printTo(cli.terminal);
            } else if (!watch) {
                cli.terminal.print((changed ? "Renewed " + output + "." : "Nothing to renew in " + output + ".")
                        + nextRenewal(source)
                        + (changed && reload.isBlank() ? " Its user has yet to reload it." : ""));
            }
        }
        return CommandContext.DONE;
    }

    private static String nextRenewal(CertificateSource source) {
        return source.due()
                .map(due -> " The next renewal is due at " + PlainText.time(due) + ".")
                .orElse("");
    }

    private CertificateSource source(Wiring wiring, OutputFolder output) {
        if (service == null) {
            if (Stream.of(consul, caFile, tokenFile, serverName, clientCertificate, clientKey)
                    .anyMatch(Objects::nonNull)) {
                throw new BadInputException(
                        "Consul is asked only for a service's certificate", "name the service (--service NAME)");
            }
            Endpoint moved = address == null ? null : Endpoint.advertised(address);
            return ListenerSource.of(output, moved, wiring.timeout(), wiring.clock(), wiring.workstation());
        }
        if (consul == null
                || caFile == null
                || tokenFile == null
                || (clientCertificate == null) != (clientKey == null)) {
            throw new BadInputException(
                    "--service needs --consul, --ca-file and --token-file",
                    "give all three, and a client certificate only with its key");
        }
        if (force || address != null) {
            throw new BadInputException(
                    "Consul decides when a service's certificate is renewed", "leave --force and --address out");
        }
        ConnectAgent agent = new ConnectAgent(
                Endpoint.parse(consul, ConsulForm.HTTPS_PORT),
                serverName,
                file(caFile),
                file(tokenFile),
                clientCertificate == null ? null : file(clientCertificate),
                clientKey == null ? null : file(clientKey));
        return new ConnectSource(output, service, agent, wiring.timeout(), wiring.clock(), wiring.writes());
    }

    private static Path file(String typed) {
        if (typed.equals("-")) {
            throw new BadInputException(
                    "these files are read again and again, which standard input cannot be", "name a file");
        }
        return InputFiles.path(typed);
    }
}
