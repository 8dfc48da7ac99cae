package dev.keyturn.cli.cert;

import dev.keyturn.app.certificates.SigningAuthorities;
import dev.keyturn.base.Json;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.file.OutputFolder;
import dev.keyturn.cert.authority.CertificateOrder;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.common.Subcommand;
import dev.keyturn.pki.x509.Cert;
import dev.keyturn.pki.x509.HostNames;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "issue",
        description =
                "Make a key and a certificate on this machine. A node is better served by a join token, with which no key travels.")
public final class CaIssue extends Subcommand {
    @Parameters(
            paramLabel = "PROFILE",
            description = "cockroach-node, cockroach-client, consul-server, consul-client or consul-cli.")
    String profile = "";

    @Option(
            names = "--ca",
            paramLabel = "CA",
            description = "Its name or the start of its fingerprint, where there are several.")
    @Nullable
    String authority;

    @Option(names = "--host", paramLabel = "NAME[,NAME]", description = "A node's DNS names and addresses.")
    List<String> hosts = new ArrayList<>();

    @Option(names = "--user", paramLabel = "U", description = "A CockroachDB client's SQL user.")
    String user = "";

    @Option(names = "--datacenter", paramLabel = "DC", description = "Consul's. Default dc1.")
    String datacenter = "dc1";

    @Option(names = "--domain", paramLabel = "DOMAIN", description = "Consul's. Default consul.")
    String domain = "consul";

    @Option(names = "--cert-lifetime", paramLabel = "D", description = "Default 365d, and never beyond the CA.")
    @Nullable
    Duration lifetime;

    @Option(names = "--dir", paramLabel = "D", required = true, description = "Where the files go. None is replaced.")
    String folder = "";

    @Override
    public int run(CommandContext cli) {
        CertificateOrder order = new CertificateOrder(
                CertificateOrder.Kind.named(profile), HostNames.parse(hosts), user, datacenter, domain, lifetime);
        OutputFolder output = OutputFolder.at(folder);
        SigningAuthorities signers = open(cli).signers();
        CertificateOrder.Filled filled = signers.issue(signers.saved().choose(authority, clusterName), order, output);
        List<String> files = filled.files().stream().map(Path::toString).toList();
        Cert leaf = filled.leaf();
        return cli.answer(
                json,
                new Json()
                        .put("sha256", leaf.sha256())
                        .put("notAfter", leaf.notAfter())
                        .put("files", files),
                "Wrote " + String.join(", ", files) + ". The certificate lasts until " + PlainText.time(leaf.notAfter())
                        + ".");
    }
}
