package dev.keyturn.ui.authorities;

import dev.keyturn.app.certificates.SigningAuthorities;
import dev.keyturn.base.Secret;
import dev.keyturn.base.file.InputFiles;
import dev.keyturn.cert.authority.Authority;
import dev.keyturn.pki.file.CertificateFile;
import dev.keyturn.ui.common.Browse;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.session.Form;
import dev.keyturn.ui.session.ViewContext;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import javafx.scene.control.ComboBox;
import javafx.scene.control.PasswordField;
import javafx.scene.control.TextField;
import org.jspecify.annotations.Nullable;

/** Takes a CA into the preferences, for the chosen cluster if there is one. */
public final class ImportDialog extends Form {
    private enum Way {
        KEY,
        COMMAND
    }

    private final TextField certificate = path("import.certificate", "", Browse::file);
    private final ComboBox<Way> way = choice("import.way", List.of(Way.values()));
    private final TextField key = path("import.key", "", Browse::file);
    private final PasswordField password = password("import.password");
    private final TextField command = text("import.command");

    private ImportDialog(ViewContext desk) {
        super(desk);
        way.valueProperty().subscribe(chosen -> {
            key.setVisible(chosen == Way.KEY);
            password.setVisible(chosen == Way.KEY);
            command.setVisible(chosen == Way.COMMAND);
        });
    }

    public static void open(ViewContext desk, Runnable done) {
        ImportDialog dialog = new ImportDialog(desk);
        String cluster = desk.cluster();
        String title = cluster.isEmpty() ? Texts.get("import.title") : Texts.get("import.for", cluster);
        dialog.open(title, "import.action", () -> dialog.submit(cluster.isEmpty() ? null : cluster, done));
    }

    private void submit(@Nullable String cluster, Runnable done) {
        SigningAuthorities signers = desk.workspace().signers();
        String certificates = required(certificate);
        String keys = value(key).isEmpty() ? certificates : value(key);
        String signing = way.getValue() == Way.COMMAND ? required(command) : "";
        List<Secret> passwords = passwords(password);
        Function<String, CertificateFile> file =
                typed -> CertificateFile.read(InputFiles.readCredential(InputFiles.path(typed)), typed, passwords);
        Supplier<Authority> importing = () -> signing.isEmpty()
                ? signers.importWithKey(cluster, file.apply(certificates), file.apply(keys))
                : signers.importWithCommand(cluster, file.apply(certificates), signing);
        send(importing, imported -> done.run());
    }
}
