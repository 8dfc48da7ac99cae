package dev.keyturn.cli.cert;

import dev.keyturn.base.BadInputException;
import dev.keyturn.cert.journal.CertRequest;
import dev.keyturn.cert.journal.CertRotation;
import java.util.Objects;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "rotate",
        description =
                "Move a cluster to a new CA without an outage. It pauses for outside clients; 'keyturn rotation resume' goes on.")
public final class CaRotate extends CertCommand {
    @Option(names = "--connect", description = "Rotate the root of Consul's Connect CA instead of the file CA.")
    boolean connect;

    @Mixin
    NextCaOptions next;

    @Override
    CertRequest request() {
        if (connect
                && (!next.name.isEmpty()
                        || Stream.of(next.authority, next.lifetime, lifetime, nodes.key, nodes.out)
                                .anyMatch(Objects::nonNull))) {
            throw new BadInputException(
                    "Consul makes the Connect root and its certificates itself",
                    "with --connect, leave out the options about CAs, lifetimes and files");
        }
        return aboutCa(
                connect ? CertRotation.Kind.CONNECT : CertRotation.Kind.CA,
                next.authority,
                next.name,
                next.lifetime,
                null);
    }
}
