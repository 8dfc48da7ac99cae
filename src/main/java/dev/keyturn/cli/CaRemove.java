package dev.keyturn.cli;

import dev.keyturn.authority.Authority;
import dev.keyturn.base.Json;
import dev.keyturn.workspace.Signers;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "remove", description = "Erase a CA and its key from the preferences. Nothing changes on any cluster.")
final class CaRemove extends Subcommand {
    @Parameters(paramLabel = "CA", description = "Its name or the start of its fingerprint.")
    String name = "";

    @Override
    int run(Cli cli) {
        Signers signers = open(cli).signers();
        Authority authority = signers.saved().choose(name, clusterName);
        confirm(
                cli,
                "Remove '" + authority.certificate().name() + "'?"
                        + (authority.keyPem() == null ? "" : " Without a backup, its key is gone for good."));
        signers.remove(authority);
        return cli.answer(
                json,
                new Json().put("removed", authority.certificate().sha256()),
                "Removed '" + authority.certificate().name() + "'.");
    }
}
