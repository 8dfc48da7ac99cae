package dev.keyturn.cli.cert;

import static java.util.Objects.requireNonNullElse;

import dev.keyturn.base.BadInputException;
import dev.keyturn.cert.journal.CertRequest;
import dev.keyturn.cert.journal.CertRotation;
import dev.keyturn.cluster.saved.NodePattern;
import dev.keyturn.pki.x509.HostNames;
import java.time.Duration;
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
    @Parameters(
            paramLabel = "NODES",
            arity = "0..1",
            description = "A comma list of names or globs, each NAME or DC/NAME. With --due, the default is all.")
    @Nullable
    String names;

    @Option(
            names = "--due",
            paramLabel = "D",
            description = "Only what ends within this time. If nothing does, nothing is done.")
    @Nullable
    Duration due;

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
        if (names == null && due == null) {
            throw new BadInputException("no nodes were named", "name them, such as '*' for all, or give --due D");
        }
        return new CertRequest(
                CertRotation.Kind.RENEWAL,
                NodePattern.parseList(requireNonNullElse(names, "*")),
                nodes.leftOut(),
                HostNames.parse(hosts),
                lifetime,
                nodes.key,
                nodes.folder(),
                Set.copyOf(accepted),
                certificate == null ? null : certificate.replace(":", "").toLowerCase(Locale.ROOT),
                null,
                "",
                null,
                due,
                null);
    }
}
