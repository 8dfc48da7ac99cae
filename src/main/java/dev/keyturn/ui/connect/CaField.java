package dev.keyturn.ui.connect;

import atlantafx.base.theme.Styles;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.net.tls.ConnectionException;
import dev.keyturn.pki.file.Certificates;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import java.security.cert.X509Certificate;
import java.util.Optional;
import javafx.scene.control.Button;
import javafx.scene.control.TextField;
import org.jspecify.annotations.Nullable;

/** Holds a connection's CA: the file that is typed or, until the field is edited, one that the server offered. */
final class CaField extends TextField {
    private @Nullable X509Certificate accepted;

    void ask(String prompt) {
        textProperty().subscribe(text -> {
            accepted = null;
            setPromptText(prompt);
        });
    }

    @Nullable
    X509Certificate accepted() {
        return accepted;
    }

    /** Returns the button that accepts the CA which came with this failure, if one did. */
    Optional<Button> offer(KeyturnException failure, Runnable retry) {
        Optional<X509Certificate> offered =
                failure instanceof ConnectionException refusal ? refusal.offeredAuthority() : Optional.empty();
        return offered.map(authority -> Views.button(
                Texts.get("connect.trust"),
                () -> {
                    clear();
                    accepted = authority;
                    setPromptText(Texts.get(
                            "connect.trusted",
                            Certificates.fingerprint(authority).substring(0, 16)));
                    retry.run();
                },
                Styles.SMALL));
    }
}
