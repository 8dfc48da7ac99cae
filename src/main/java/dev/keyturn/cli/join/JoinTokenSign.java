package dev.keyturn.cli.join;

import static java.util.Objects.requireNonNullElse;

import dev.keyturn.app.certificates.Joins;
import dev.keyturn.base.file.OutputFolder;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.common.Terminal;
import dev.keyturn.join.node.JoinBundle;
import dev.keyturn.join.token.JoinRecord;
import dev.keyturn.pki.issue.CertificateRequest;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "sign", description = "Spend a join token on a CSR file, for a node that cannot reach the listener.")
public final class JoinTokenSign extends JoinTokenCommand {
    @Option(
            names = "--csr",
            paramLabel = "F",
            required = true,
            description = "The node's request. 'join-token show' prints the command that makes one.")
    private String csr = "";

    @Option(
            names = "--dir",
            paramLabel = "D",
            required = true,
            description = "A new folder here, for the files to carry back.")
    private String folder = "";

    @Option(
            names = "--node-dir",
            paramLabel = "D",
            description = "Where they will be on the node. Default: /var/lib/cockroach/certs or /etc/consul.d.")
    private @Nullable String nodeFolder;

    @Override
    int run(CommandContext cli, Joins joins, JoinRecord token) {
        OutputFolder output = OutputFolder.at(folder);
        String destination = requireNonNullElse(nodeFolder, token.terms().kind().usualFolder());
        JoinBundle kit = joins.sign(
                token, CertificateRequest.read(cli.terminal.read(csr), Terminal.nameOf(csr)), destination, output);
        return cli.answer(
                json,
                json(cli, joins.tokens().records().choose(token.id()))
                        .put("dir", output.toString())
                        .put("start", kit.start()),
                "Wrote " + output + ". Copy all that is in it to " + destination + " on the node"
                        + (kit.keyFile().isEmpty() ? "" : ", beside its " + kit.keyFile()) + ", and start it with:",
                kit.start());
    }

    @Override
    public boolean mayChangeCluster() {
        return true;
    }
}
