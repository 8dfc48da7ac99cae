package dev.keyturn.cli.cert;

import dev.keyturn.app.Workspace;
import dev.keyturn.app.certificates.SigningAuthorities;
import dev.keyturn.base.Json;
import dev.keyturn.base.PlainText;
import dev.keyturn.cert.authority.Authority;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.common.Subcommand;
import dev.keyturn.cli.common.TextTable;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;

@Command(name = "list", description = "Show the CAs that Keyturn can sign with.")
public final class CaList extends Subcommand {
    @Override
    public int run(CommandContext cli) {
        Workspace workspace = open(cli);
        if (clusterName != null) {
            anyCluster(cli, workspace);
        }
        SigningAuthorities signers = workspace.signers();
        TextTable table = new TextTable("SHA-256", "NAME", "SIGNS BY", "UNTIL", "TRUSTED BY");
        List<Json> objects = new ArrayList<>();
        for (Authority each : signers.saved().all()) {
            List<String> trusting = signers.trusting(each);
            if (covers(each.cluster()) || trusting.contains(clusterName)) {
                table.row(
                        each.sha256().substring(0, 12),
                        each.name(),
                        CaOutput.signer(each),
                        PlainText.time(each.end()),
                        String.join(", ", trusting));
                objects.add(CaOutput.json(each, trusting));
            }
        }
        Json object = new Json().put("authorities", objects);
        return cli.answer(
                json, object, table, "Keyturn cannot sign with any CA. Add one: keyturn ca import --cert F --key F");
    }
}
