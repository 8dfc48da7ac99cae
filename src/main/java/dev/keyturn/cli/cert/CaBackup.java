package dev.keyturn.cli.cert;

import dev.keyturn.app.certificates.SigningAuthorities;
import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Json;
import dev.keyturn.base.Secret;
import dev.keyturn.base.file.InputFiles;
import dev.keyturn.cert.authority.Authority;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.common.Subcommand;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "backup", description = "Write a CA's key and chain as encrypted PKCS#12, which 'ca import' reads.")
public final class CaBackup extends Subcommand {
    @Parameters(
            paramLabel = "CA",
            arity = "0..1",
            description = "Its name or the start of its fingerprint, where there are several.")
    @Nullable
    String name;

    @Option(names = "--out", paramLabel = "F", required = true, description = "A new file.")
    String out = "";

    @Option(
            names = "--password-file",
            paramLabel = "F",
            description = "Holds the backup's password. Otherwise a prompt.")
    @Nullable
    String passwordFile;

    @Override
    public int run(CommandContext cli) {
        if (out.equals("-")) {
            throw new BadInputException("a backup is binary, and does not go to standard output", "name a file");
        }
        Path file = InputFiles.path(out).toAbsolutePath();
        SigningAuthorities signers = open(cli).signers();
        Authority authority = signers.saved().choose(name, clusterName);
        Secret password = passwordFile == null
                ? askNewPassphrase(cli, "Choose a password for the backup: ", "pass --password-file F")
                : cli.terminal.readPassword(passwordFile);
        signers.backUp(authority, password, file);
        return cli.answer(
                json,
                new Json().put("sha256", authority.sha256()).put("out", file.toString()),
                "Wrote '" + authority.name() + "' with its key to " + out + ".");
    }
}
