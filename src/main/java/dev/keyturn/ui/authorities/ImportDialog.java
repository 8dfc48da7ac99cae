package dev.keyturn.ui.authorities;

import dev.keyturn.app.certificates.SigningAuthorities;
import dev.keyturn.base.InputFiles;
import dev.keyturn.base.Secret;
import dev.keyturn.cert.authority.Authority;
import dev.keyturn.pki.file.CertificateFile;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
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
public final class ImportDialog {
    private enum Way {
        KEY,
        COMMAND
    }

    private final Form form = new Form();
    private final TextField certificate = form.path("import.certificate", "", Views::browse);
    private final ComboBox<Way> way = form.choice("import.way", List.of(Way.values()));
    private final TextField key = form.path("import.key", "", Views::browse);
    private final PasswordField password = form.password("import.password");
    private final TextField command = form.text("import.command", "");

    private ImportDialog() {
        way.valueProperty().subscribe(chosen -> {
            key.setVisible(chosen == Way.KEY);
            password.setVisible(chosen == Way.KEY);
            command.setVisible(chosen == Way.COMMAND);
        });
    }

    public static void open(ViewContext desk, Runnable done) {
        ImportDialog dialog = new ImportDialog();
        String cluster = desk.session().cluster.get();
        dialog.form.open(
                desk,
                cluster.isEmpty() ? Texts.get("import.title") : Texts.get("import.for", cluster),
                Texts.get("import.action"),
                () -> dialog.read(desk.session().workspace.signers(), cluster.isEmpty() ? null : cluster),
                imported -> done.run());
    }

    private Supplier<Authority> read(SigningAuthorities signers, @Nullable String cluster) {
        String certificates = Form.required(certificate);
        String keys = Form.value(key).isEmpty() ? certificates : Form.value(key);
        String signing = way.getValue() == Way.COMMAND ? Form.required(command) : "";
        List<Secret> passwords = password.getText().isEmpty() ? List.of() : List.of(Secret.of(password.getText()));
        Function<String, CertificateFile> file =
                typed -> CertificateFile.read(InputFiles.readCredential(InputFiles.path(typed)), typed, passwords);
        return () -> signing.isEmpty()
                ? signers.importWithKey(cluster, file.apply(certificates), file.apply(keys))
                : signers.importWithCommand(cluster, file.apply(certificates), signing);
    }
}
