package dev.keyturn.ui.join;

import atlantafx.base.theme.Styles;
import dev.keyturn.app.certificates.Joins;
import dev.keyturn.base.InputFiles;
import dev.keyturn.base.OutputFolder;
import dev.keyturn.base.PlainText;
import dev.keyturn.join.node.JoinBundle;
import dev.keyturn.join.token.JoinRecord;
import dev.keyturn.join.token.JoinScript;
import dev.keyturn.pki.issue.CertificateRequest;
import dev.keyturn.ui.common.BackgroundTask;
import dev.keyturn.ui.common.Notice;
import dev.keyturn.ui.common.SecretClipboard;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.Form;
import dev.keyturn.ui.session.ViewContext;
import java.nio.file.Path;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.control.ScrollPane;
import javafx.scene.control.TextField;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Priority;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import org.kordamp.ikonli.feather.Feather;
import org.kordamp.ikonli.javafx.FontIcon;

/** The dialogs about one join token. */
record TokenActions(ViewContext desk, JoinRecord token) {
    void showScript(String folder) {
        new BackgroundTask()
                .start(
                        () -> JoinScript.of(token, joins().tokens().pin()),
                        script -> {
                            ScrollPane scrolling = new ScrollPane(Views.paragraph(script.strip(), "code"));
                            scrolling.setFitToWidth(true);
                            scrolling.setPrefHeight(360);
                            scrolling.setFocusTraversable(true);
                            scrolling.setAccessibleText(Texts.get("join.script.title"));
                            VBox body = new VBox(
                                    10,
                                    Views.paragraph(
                                            Texts.get("join.script.text", PlainText.shellWord(folder)), "muted"),
                                    scrolling);
                            body.setPrefWidth(960);
                            desk.dialogs()
                                    .ask(
                                            Texts.get("join.script.title"),
                                            body,
                                            Texts.get("join.script.copy"),
                                            Styles.ACCENT,
                                            dialog -> {
                                                SecretClipboard.copyText(script);
                                                dialog.close();
                                            });
                        },
                        desk.dialogs()::report);
    }

    void sign(String folder, Notice outcome) {
        Form form = new Form();
        form.add(Views.paragraph(Texts.get("join.sign.text"), "muted"), copyable(JoinScript.requestCommand(token)));
        TextField csr = form.path("join.sign.csr", "", Views::browse);
        TextField there = form.text("join.folder", folder);
        TextField here = form.path(
                "issue.folder",
                Path.of(System.getProperty("user.home"), "join-" + token.id()).toString(),
                Views::browseFolder);
        form.<Runnable>open(
                desk,
                Texts.get("join.sign.title", token.title()),
                Texts.get("join.sign.action"),
                () -> {
                    String request = Form.required(csr);
                    String nodeFolder = Form.required(there);
                    String output = Form.required(here);
                    return () -> {
                        JoinBundle kit = joins().sign(
                                        token,
                                        CertificateRequest.read(
                                                InputFiles.readCredential(InputFiles.path(request)), request),
                                        nodeFolder,
                                        OutputFolder.at(output));
                        return () -> outcome.show(
                                Tone.SUCCESS,
                                Texts.get("join.sign.done", output),
                                Texts.get("join.sign.next", nodeFolder),
                                copyable(kit.start()));
                    };
                },
                Runnable::run);
    }

    void revoke() {
        desk.dialogs()
                .confirm(
                        Texts.get("join.revoke.title", token.title()),
                        token.use() == null
                                ? Texts.get("join.revoke.open")
                                : Texts.get("join.revoke.used", token.whatStays()),
                        Texts.get("join.revoke.action"),
                        () -> new BackgroundTask()
                                .start(
                                        () -> joins().tokens().revoke(token.id()),
                                        revoked -> desk.session().reload(() -> {}),
                                        desk.dialogs()::report));
    }

    private static HBox copyable(String command) {
        Label text = Views.paragraph(command, "code");
        Button copy = new Button(Texts.get("copy"), new FontIcon(Feather.COPY));
        copy.getStyleClass().add("row-action");
        copy.setMinWidth(Region.USE_PREF_SIZE);
        copy.setOnAction(event -> SecretClipboard.copyText(command, copy));
        HBox.setHgrow(text, Priority.ALWAYS);
        return new HBox(8, text, copy);
    }

    private Joins joins() {
        return desk.session().workspace.joins();
    }
}
