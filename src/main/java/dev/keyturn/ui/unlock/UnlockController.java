package dev.keyturn.ui.unlock;

import dev.keyturn.app.Workspace;
import dev.keyturn.app.wiring.Wiring;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.Futures;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Secret;
import dev.keyturn.base.file.InputFiles;
import dev.keyturn.store.file.PreferencesException;
import dev.keyturn.ui.common.BackgroundTask;
import dev.keyturn.ui.common.Notice;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.Session;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javafx.application.Platform;
import javafx.fxml.FXML;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.control.PasswordField;
import javafx.scene.image.ImageView;
import javafx.scene.layout.StackPane;
import org.jspecify.annotations.Nullable;

/** Asks for the passphrase before the shell opens, or has the user choose one at the first start. */
public final class UnlockController extends StackPane {
    private final Wiring wiring;
    private final @Nullable Session locked;
    private final Consumer<Session> unlocked;
    private final boolean creating;
    private final BackgroundTask job = new BackgroundTask();

    @FXML
    private ImageView logo;

    @FXML
    private Label title;

    @FXML
    private Label explanation;

    @FXML
    private PasswordField passphrase;

    @FXML
    private PasswordField repeated;

    @FXML
    private Button unlock;

    @FXML
    private Notice notice;

    /** {@code locked} is the session behind a locked window, or null at the start. */
    public UnlockController(Wiring wiring, @Nullable Session locked, Consumer<Session> unlocked) {
        this.wiring = wiring;
        this.locked = locked;
        this.unlocked = unlocked;
        this.creating = locked == null && !wiring.folder().hasPreferences();
        Views.loadInto(this, "unlock.fxml");

        String mode = creating ? "unlock.create" : "unlock.open";
        logo.setImage(Views.icon());
        title.setText(Texts.get(mode + ".title"));
        explanation.setText(Texts.get(mode + ".text"));
        unlock.setText(Texts.get(mode + ".action"));
        unlock.disableProperty().bind(job.running());
        Views.show(repeated, creating);
        // The warning comes once the first field is left, so that nobody is scolded while still typing.
        repeated.focusedProperty().subscribe((before, focused) -> {
            if (focused && passphrase.getLength() < Wiring.ADVISED_PASSPHRASE_LENGTH) {
                notice.show(Tone.WARNING, Texts.get("passphrase.short", Wiring.ADVISED_PASSPHRASE_LENGTH), "");
            } else if (focused) {
                notice.clear();
            }
        });
        Platform.runLater(passphrase::requestFocus);
    }

    public void mention(String text) {
        notice.show(Tone.INFO, text, "");
    }

    /** Begins at once, if the environment names a passphrase file or command, so that the key is derived while JavaFX starts. */
    public static Optional<Supplier<Session>> openFromFile(Wiring wiring) {
        return wiring.passphraseFile()
                .<Supplier<Secret>>map(
                        file -> () -> Wiring.passphraseIn(InputFiles.readCredential(InputFiles.path(file)), file))
                .or(wiring::passphraseCommand)
                .map(secret -> {
                    CompletableFuture<Workspace> opened =
                            Futures.start("unlock", () -> Workspace.open(wiring, secret.get()));
                    return () -> new Session(Futures.join(opened));
                });
    }

    public void show(KeyturnException failure) {
        if (failure instanceof PreferencesException refusal && refusal.code() == ErrorCode.WRONG_PASSPHRASE) {
            notice.show(Tone.DANGER, Texts.get("unlock.wrong"), "");
        } else if (failure instanceof PreferencesException refusal && refusal.spareOffered()) {
            Button restore = Views.button(Texts.get("unlock.restore"), this::restoreSpare);
            restore.setId("restore-spare");
            notice.show(
                    Tone.DANGER,
                    Texts.get("unlock.damaged"),
                    Texts.get("unlock.spare"),
                    Views.paragraph(Texts.sentence(failure.getMessage()), "muted", "caption"),
                    restore);
        } else {
            notice.show(failure);
        }
        passphrase.requestFocus();
        passphrase.selectAll();
    }

    @FXML
    private void submit() {
        Secret typed = Secret.of(passphrase.getText());
        if (creating && !typed.isEmpty() && repeated.getText().isEmpty()) {
            repeated.requestFocus();
        } else if (creating && !typed.equals(Secret.of(repeated.getText()))) {
            notice.show(Tone.DANGER, Texts.get("passphrase.differ"), "");
        } else {
            attempt(() -> open(typed));
        }
    }

    private void restoreSpare() {
        Secret typed = Secret.of(passphrase.getText());
        attempt(() -> {
            Workspace.restoreSpare(wiring, typed);
            return open(typed);
        });
    }

    public void attempt(Supplier<Session> opening) {
        job.start(
                opening,
                session -> {
                    passphrase.clear();
                    repeated.clear();
                    unlocked.accept(session);
                },
                this::show);
    }

    private Session open(Secret typed) {
        if (locked == null) {
            return new Session(Workspace.open(wiring, typed));
        }
        locked.workspace.verifyPassphrase(typed);
        return locked;
    }
}
