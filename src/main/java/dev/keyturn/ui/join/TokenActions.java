package dev.keyturn.ui.join;

import atlantafx.base.theme.Styles;
import dev.keyturn.app.certificates.Joins;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.file.InputFiles;
import dev.keyturn.base.file.OutputFolder;
import dev.keyturn.join.token.JoinRecord;
import dev.keyturn.join.token.JoinScript;
import dev.keyturn.pki.issue.CertificateRequest;
import dev.keyturn.ui.common.Browse;
import dev.keyturn.ui.common.Notice;
import dev.keyturn.ui.common.SecretClipboard;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.Form;
import dev.keyturn.ui.session.ViewContext;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.control.ScrollPane;
import javafx.scene.control.TextField;
import javafx.scene.layout.HBox;
import javafx.scene.layout.VBox;
import org.kordamp.ikonli.feather.Feather;

/** The dialogs about one join token. */
record TokenActions(ViewContext desk, JoinRecord token) {
    void showScript(String folder) {
        desk.inBackground(() -> JoinScript.of(token, joins().tokens().pin()), script -> {
            String title = Texts.get("join.script.title");
            ScrollPane scrolling = Views.spoken(title, Views.reading(Views.paragraph(script.strip(), "code")));
            scrolling.setPrefHeight(360);
            Label text = Views.paragraph(Texts.get("join.script.text", PlainText.shellWord(folder)), "muted");
            VBox body = new VBox(10, text, scrolling);
            body.setPrefWidth(960);
            desk.dialogs().ask(title, body, Texts.get("join.script.copy"), Styles.ACCENT, dialog -> {
                SecretClipboard.copyText(script);
                dialog.close();
            });
        });
    }

    void sign(String folder, Notice outcome) {
        Form form = new Form(desk);
        form.add(Views.paragraph(Texts.get("join.sign.text"), "muted"), copyable(JoinScript.requestCommand(token)));
        TextField csr = form.path("join.sign.csr", "", Browse::file);
        TextField there = form.text("join.folder", folder);
        TextField here = form.path("issue.folder", Form.inHome("join-" + token.id()), Browse::folder);
        form.open(Texts.get("join.sign.title", token.title()), "join.sign.action", () -> {
            String request = Form.required(csr);
            String nodeFolder = Form.required(there);
            String output = Form.required(here);
            String done = Texts.get("join.sign.done", output);
            String next = Texts.get("join.sign.next", nodeFolder);
            form.send(
                    () -> joins().sign(token, read(request), nodeFolder, OutputFolder.at(output)),
                    bundle -> outcome.show(Tone.SUCCESS, done, next, copyable(bundle.start())));
        });
    }

    void revoke() {
        String title = Texts.get("join.revoke.title", token.title());
        String text =
                token.use() == null ? Texts.get("join.revoke.open") : Texts.get("join.revoke.used", token.whatStays());
        Runnable revoke = () -> desk.change(() -> joins().tokens().revoke(token.id()), () -> {});
        desk.dialogs().confirm(title, text, Texts.get("join.revoke.action"), revoke);
    }

    private static CertificateRequest read(String path) {
        return CertificateRequest.read(InputFiles.readCredential(InputFiles.path(path)), path);
    }

    private static HBox copyable(String command) {
        Button copy = SecretClipboard.button("copy", Feather.COPY, () -> command, "row-action");
        return new HBox(8, Views.growing(Views.paragraph(command, "code")), copy);
    }

    private Joins joins() {
        return desk.workspace().joins();
    }
}
