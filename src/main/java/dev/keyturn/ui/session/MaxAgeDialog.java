package dev.keyturn.ui.session;

import dev.keyturn.base.Durations;
import dev.keyturn.token.inventory.TokenNotes;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import java.time.Duration;
import javafx.scene.control.TextField;

/** Sets the age at which a token, or any token of the chosen cluster, is overdue for a rotation. */
public final class MaxAgeDialog {
    private MaxAgeDialog() {}

    /** The accessor {@link TokenNotes#ALL} sets the limit of the whole cluster. */
    public static void open(ViewContext desk, String accessor) {
        String cluster = desk.cluster();
        Form form = new Form(desk);
        form.add(Views.paragraph(Texts.get(accessor.equals(TokenNotes.ALL) ? "maxage.cluster" : "maxage.token")));
        Duration saved = desk.session().notes.get().of(cluster, accessor).maxAge();
        TextField limit = form.text("maxage", saved == null ? "" : Durations.format(saved));
        form.open(Texts.get("maxage.title"), "connect.save", () -> {
            Duration typed = Form.duration(limit);
            form.save(() -> desk.workspace().tokens().limitAge(cluster, accessor, typed));
        });
    }
}
