package dev.keyturn.cli.rotation;

import dev.keyturn.app.Workspace;
import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Json;
import dev.keyturn.base.file.OutputFolder;
import dev.keyturn.cert.journal.CertRotation;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.pki.file.CertificateFile;
import dev.keyturn.procedure.model.Status;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "clients",
        description = "Write what outside clients need in a CA rollover: the bundle, and new certificates.")
public final class RotationClients extends RotationCommand {
    @Option(names = "--out", paramLabel = "D", required = true, description = "Where the files go.")
    String folder = "";

    @Option(
            names = "--reissue",
            paramLabel = "F",
            description = "A client's certificate from the old CA. Its replacement gets the same names, and a new key.")
    List<String> certificates = new ArrayList<>();

    @Override
    int run(CommandContext cli, Workspace workspace, Status status) {
        if (!(status.journal() instanceof CertRotation rotation)) {
            throw new BadInputException(
                    status.name() + " is not about certificates", "'keyturn rotation secret' gives a token's secret");
        }
        if (certificates.contains("-")) {
            throw new BadInputException("a new certificate is named after the old one's file", "name a file");
        }
        List<CertificateFile> old = certificates.stream()
                .map(file -> cli.terminal.readContents(file, List.of()))
                .toList();
        List<String> files = workspace.renewals().writeForClients(rotation.id(), old, OutputFolder.at(folder)).stream()
                .map(Path::toString)
                .toList();
        return cli.answer(json, new Json().put("files", files), "Wrote " + String.join(", ", files) + ".");
    }
}
