package dev.keyturn.cli;

import dev.keyturn.authority.Authority;
import dev.keyturn.base.Json;
import dev.keyturn.base.PlainText;
import dev.keyturn.workspace.Signers;
import dev.keyturn.workspace.Workspace;
import java.util.List;
import picocli.CommandLine.Command;

@Command(name = "list", description = "Show the CAs that Keyturn can sign with.")
final class CaList extends Subcommand {
    @Override
    int run(Cli cli) {
        Workspace workspace = open(cli);
        if (clusterName != null) {
            anyCluster(cli, workspace);
        }
        Signers signers = workspace.signers();
        List<Authority> all = signers.saved().all().stream()
                .filter(each -> covers(each.cluster()) || signers.trusting(each).contains(clusterName))
                .toList();
        Table table = new Table("SHA-256", "NAME", "SIGNS BY", "UNTIL", "TRUSTED BY");
        all.forEach(each -> table.row(
                each.certificate().sha256().substring(0, 12),
                each.certificate().name(),
                CaOutput.signer(each),
                PlainText.time(each.end()),
                String.join(", ", signers.trusting(each))));
        Json object = new Json()
                .put(
                        "authorities",
                        all.stream()
                                .map(each -> CaOutput.json(each, signers.trusting(each)))
                                .toList());
        return cli.answer(
                json, object, table, "Keyturn cannot sign with any CA. Add one: keyturn ca import --cert F --key F");
    }
}
