package dev.keyturn.cli.cert;

import dev.keyturn.cert.journal.CertRequest;
import dev.keyturn.cert.journal.CertRotation;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "compromised",
        description =
                "Lock out a node whose key was stolen: move the others to a new CA, end its sessions, and list what else it had. It cannot be undone.")
public final class CertCompromised extends CertCommand {
    @Parameters(paramLabel = "NODE", description = "NAME or DC/NAME.")
    String node = "";

    @Mixin
    NextCaOptions next;

    @Override
    CertRequest request() {
        return aboutCa(CertRotation.Kind.CA, next.authority, next.name, next.lifetime, node.strip());
    }
}
