package dev.keyturn.ui.session;

import dev.keyturn.base.Durations;
import dev.keyturn.token.inventory.TokenNotes;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import java.time.Duration;
import java.util.Optional;
import javafx.scene.control.TextField;

/** Sets the age at which a token, or any token of the chosen cluster, is overdue for a rotation. */
public final class MaxAgeDialog {
    private MaxAgeDialog() {}

    /** The accessor {@link TokenNotes#ALL} sets the limit of the whole cluster. */
    public static void open(ViewContext desk, String accessor) {
        Session session = desk.session();
        String cluster = session.cluster.get();
        Form form = new Form();
        form.add(Views.paragraph(Texts.get(accessor.equals(TokenNotes.ALL) ? "maxage.cluster" : "maxage.token")));
        TextField limit = form.text(
                "maxage",
                Optional.ofNullable(session.notes.get().of(cluster, accessor).maxAge())
                        .map(Durations::format)
                        .orElse(""));
        form.save(desk, Texts.get("maxage.title"), Texts.get("connect.save"), () -> {
            Duration typed = Form.duration(limit);
            return () -> session.workspace.tokens().limitAge(cluster, accessor, typed);
        });
    }
}
