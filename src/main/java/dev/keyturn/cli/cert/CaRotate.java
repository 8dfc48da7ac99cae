package dev.keyturn.cli.cert;

import dev.keyturn.base.BadInputException;
import dev.keyturn.cert.renewal.CertRequest;
import dev.keyturn.cert.renewal.CertRotation;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "rotate",
        description =
                "Move a cluster to a new CA without an outage. It pauses for outside clients; 'keyturn rotation resume' goes on.")
public final class CaRotate extends CertCommand {
    @Option(names = "--connect", description = "Rotate the root of Consul's Connect CA instead of the file CA.")
    boolean connect;

    @Option(
            names = "--ca",
            paramLabel = "CA",
            description = "One that Keyturn has already, by name or the start of its fingerprint. Default: a new one.")
    @Nullable
    String authority;

    @Option(names = "--name", paramLabel = "N", description = "The new CA's. Default: after the cluster.")
    String name = "";

    @Option(names = "--lifetime", paramLabel = "D", description = "The new CA's. Default 3650d.")
    @Nullable
    Duration authorityLifetime;

    @Override
    CertRequest request() {
        if (connect
                && (!name.isEmpty()
                        || Stream.of(authority, authorityLifetime, lifetime, nodes.key, nodes.out)
                                .anyMatch(Objects::nonNull))) {
            throw new BadInputException(
                    "Consul makes the Connect root and its certificates itself",
                    "with --connect, leave out the options about CAs, lifetimes and files");
        }
        return new CertRequest(
                connect ? CertRotation.Kind.CONNECT : CertRotation.Kind.CA,
                List.of(),
                nodes.leftOut(),
                List.of(),
                lifetime,
                nodes.key,
                nodes.folder(),
                Set.copyOf(accepted),
                null,
                authority,
                name.strip(),
                authorityLifetime);
    }
}
