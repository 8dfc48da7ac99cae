package dev.keyturn.cli.cert;

import dev.keyturn.cert.journal.CertRequest;
import dev.keyturn.cert.journal.CertRotation;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "renew",
        description =
                "Give a cluster's CA new dates under the same key, also after it has expired, and renew every node from it.")
public final class CaRenew extends CertCommand {
    @Parameters(
            paramLabel = "CA",
            arity = "0..1",
            description = "Its name or the start of its fingerprint. Default: the one that the nodes use.")
    @Nullable
    String authority;

    @Option(names = "--lifetime", paramLabel = "D", description = "How long the CA lasts from now. Default 3650d.")
    @Nullable
    Duration authorityLifetime;

    @Override
    CertRequest request() {
        return aboutCa(CertRotation.Kind.CA_RENEWAL, authority, "", authorityLifetime, null);
    }
}
