package dev.keyturn.cli.cert;

import dev.keyturn.cert.renewal.CertRequest;
import dev.keyturn.cert.renewal.CertRotation;
import dev.keyturn.cluster.saved.NodePattern;
import dev.keyturn.pki.x509.HostNames;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "renew",
        description = "Give nodes new keys and certificates from the CA that they have, one node at a time.")
public final class CertRenew extends CertCommand {
    @Parameters(paramLabel = "NODES", description = "A comma list of names or globs, each NAME or DC/NAME.")
    String names = "";

    @Option(names = "--add-host", paramLabel = "NAME", description = "A DNS name or address to add.")
    List<String> hosts = new ArrayList<>();

    @Option(
            names = "--certificate",
            paramLabel = "SHA256",
            description = "Only the one with this start of a fingerprint. It may be a user's, in a node's folder.")
    @Nullable
    String certificate;

    @Override
    CertRequest request() {
        return new CertRequest(
                CertRotation.Kind.RENEWAL,
                NodePattern.parseList(names),
                nodes.leftOut(),
                HostNames.parse(hosts),
                lifetime,
                nodes.key,
                nodes.folder(),
                Set.copyOf(accepted),
                certificate == null ? null : certificate.replace(":", "").toLowerCase(Locale.ROOT),
                null,
                "",
                null);
    }
}
