package dev.keyturn.cli.cert;

import dev.keyturn.app.certificates.SigningAuthorities;
import dev.keyturn.base.Json;
import dev.keyturn.cert.authority.Authority;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.common.Subcommand;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "remove", description = "Erase a CA and its key from the preferences. Nothing changes on any cluster.")
public final class CaRemove extends Subcommand {
    @Parameters(paramLabel = "CA", description = "Its name or the start of its fingerprint.")
    String name = "";

    @Override
    public int run(CommandContext cli) {
        SigningAuthorities signers = open(cli).signers();
        Authority authority = signers.saved().choose(name, clusterName);
        String loss = authority.keyPem() == null ? "" : " Without a backup, its key is gone for good.";
        confirm(cli, "Remove '" + authority.name() + "'?" + loss);
        signers.remove(authority);
        return cli.answer(json, new Json().put("removed", authority.sha256()), "Removed '" + authority.name() + "'.");
    }
}
