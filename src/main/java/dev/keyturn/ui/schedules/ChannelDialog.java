package dev.keyturn.ui.schedules;

import dev.keyturn.base.Secret;
import dev.keyturn.base.file.InputFiles;
import dev.keyturn.notify.Channel;
import dev.keyturn.pki.file.Certificates;
import dev.keyturn.ui.common.Browse;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.Form;
import dev.keyturn.ui.session.ViewContext;
import java.util.List;
import java.util.stream.Stream;
import javafx.scene.control.ComboBox;
import javafx.scene.control.PasswordField;
import javafx.scene.control.TextField;

/** Adds a webhook or a command that is told of what happens. */
final class ChannelDialog {
    private enum Kind {
        WEBHOOK,
        COMMAND
    }

    private ChannelDialog() {}

    static void open(ViewContext desk) {
        Form form = new Form(desk, Views.paragraph(Texts.get("channel.text")));
        TextField name = form.text("channel.name");
        ComboBox<Kind> kind = form.choice("channel.kind", List.of(Kind.values()));
        PasswordField address = form.password("channel.address");
        TextField caFile = form.path("channel.ca", "", Browse::file);
        TextField command = form.text("channel.command");
        kind.setValue(Kind.WEBHOOK);
        kind.valueProperty().subscribe(chosen -> {
            Stream.of(address, caFile).forEach(field -> field.setVisible(chosen == Kind.WEBHOOK));
            command.setVisible(chosen == Kind.COMMAND);
        });
        form.open(Texts.get("channel.title"), "connect.save", () -> {
            String typedName = Form.required(name);
            String target = Form.required(kind.getValue() == Kind.WEBHOOK ? address : command);
            String ca = Form.value(caFile);
            boolean webhook = kind.getValue() == Kind.WEBHOOK;
            form.save(() -> desk.workspace()
                    .channels()
                    .save(
                            webhook
                                    ? Channel.webhook(
                                            typedName,
                                            Secret.of(target),
                                            ca.isEmpty()
                                                    ? List.of()
                                                    : Certificates.readAuthorities(InputFiles.path(ca), List.of()))
                                    : Channel.command(typedName, target)));
        });
    }
}
