package dev.keyturn.cli.cert;

import static java.util.Objects.requireNonNull;

import dev.keyturn.app.Workspace;
import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Secret;
import dev.keyturn.cert.authority.Authority;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.common.Subcommand;
import dev.keyturn.cli.common.Terminal;
import dev.keyturn.pki.file.CertificateFile;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "import",
        description = "Take a CA into the encrypted preferences, with its key or with a command that signs.")
public final class CaImport extends Subcommand {
    @Option(
            names = "--cert",
            paramLabel = "F",
            required = true,
            description = "The CA's certificate, with any above it; or a PKCS#12 backup.")
    String certificate = "";

    @Option(
            names = "--key",
            paramLabel = "F",
            description = "Its key: PKCS#1, SEC1, PKCS#8 or PKCS#12. It may be the same file.")
    @Nullable
    String key;

    @Option(names = "--password-file", paramLabel = "F", description = "Opens an encrypted key. Otherwise a prompt.")
    @Nullable
    String passwordFile;

    @Option(
            names = "--sign-command",
            paramLabel = "COMMAND",
            description =
                    "Takes a CSR on standard input and prints the chain. KEYTURN_COMMON_NAME, _DNS_NAMES, _IP_ADDRESSES, _USAGES and _TTL say what is wanted.")
    @Nullable
    String command;

    @Override
    public int run(CommandContext cli) {
        if ((key == null) == (command == null)) {
            throw new BadInputException("give one way to sign", "either --key F or --sign-command COMMAND");
        }
        List<Secret> passwords = cli.terminal.readPasswords(passwordFile);
        byte[] certificates = cli.terminal.read(certificate);
        CertificateFile keys = null;
        if (key != null) {
            byte[] bytes = key.equals(certificate) ? certificates : cli.terminal.read(key);
            passwords = cli.passwordsFor(bytes, key, passwords);
            keys = CertificateFile.read(bytes, Terminal.nameOf(key), passwords);
        }
        CertificateFile file = CertificateFile.read(certificates, Terminal.nameOf(certificate), passwords);
        file.requireCertificates();
        Workspace workspace = open(cli);
        String cluster = clusterIfAny(cli, workspace);
        Authority authority = keys == null
                ? workspace.signers().importWithCommand(cluster, file, requireNonNull(command))
                : workspace.signers().importWithKey(cluster, file, keys);
        return CaOutput.saved(cli, json, "Imported", workspace, authority);
    }
}
