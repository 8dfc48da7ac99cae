package dev.keyturn.cli.rotation;

import dev.keyturn.app.Workspace;
import dev.keyturn.base.BadInputException;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.Json;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.common.Subcommand;
import dev.keyturn.consul.kv.ClaimApi;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "clear",
        description = "Remove the record of a colleague's rotation that has been given up. No token changes.")
public final class RotationClear extends Subcommand {
    @Parameters(paramLabel = "ID", description = "As 'rotation colleagues' shows it.")
    String id = "";

    @Override
    public int run(CommandContext cli) {
        Workspace workspace = open(cli);
        String cluster = cluster(cli, workspace);
        List<ClaimApi.Claim> matching = workspace.rotations().ofColleagues(cluster).stream()
                .filter(each -> !id.isBlank() && each.id().startsWith(id.strip()))
                .toList();
        if (matching.size() > 1) {
            throw new BadInputException("several records' IDs start with " + id, "give more of it");
        }
        ClaimApi.Claim claim = matching.stream()
                .findFirst()
                .orElseThrow(() -> new KeyturnException(
                        ErrorCode.UNKNOWN_ROTATION,
                        "no colleague has a rotation " + PlainText.hideSecrets(id),
                        "'keyturn rotation colleagues' shows them"));
        confirm(
                cli,
                "Clear the record of " + claim.who() + " (" + claim.phase() + " as of "
                        + PlainText.time(claim.updated()) + ")? Only their journal can finish or undo that rotation.");
        workspace.rotations().clear(cluster, claim);
        return cli.answer(json, new Json().put("cleared", claim.id()), "Cleared the record of " + claim.id() + ".");
    }

    @Override
    public boolean mayChangeCluster() {
        return true;
    }
}
