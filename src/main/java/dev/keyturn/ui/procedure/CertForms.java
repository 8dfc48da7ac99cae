package dev.keyturn.ui.procedure;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.keyturn.base.AtomicFiles;
import dev.keyturn.base.InputFiles;
import dev.keyturn.base.OutputFolder;
import dev.keyturn.cert.renewal.CertRotation;
import dev.keyturn.pki.file.CertificateFile;
import dev.keyturn.procedure.Resumption;
import dev.keyturn.ui.common.Browse;
import dev.keyturn.ui.common.Notice;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.holders.NodePicker;
import dev.keyturn.ui.session.Form;
import dev.keyturn.ui.session.ViewContext;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import javafx.scene.control.TextField;
import org.jspecify.annotations.Nullable;

/** The forms with which the administrator helps a renewal or a rollover on. */
record CertForms(ViewContext desk, CertRotation rotation) {
    /** Asks for what a pause needs to be told: nodes to leave out, a key's path, or a folder. */
    void amend(Consumer<Resumption> resume) {
        Form form = new Form(desk);
        TextField without = NodePicker.field(desk, form, "cert.without");
        TextField key = form.text("cert.key", rotation.request().key());
        TextField out =
                form.path("cert.out", requireNonNullElse(rotation.request().out(), ""), Browse::folder);
        key.setVisible(rotation.kind() == CertRotation.Kind.CA
                && desk.session().chosenConsul().isPresent());
        out.setVisible(rotation.kind() != CertRotation.Kind.CONNECT);
        form.add(Views.paragraph(Texts.get("cert.amend.text"), "muted"));
        form.open(Texts.get("cert.amend.title"), "action.resume", () -> {
            Resumption.NodeChoices choices = new Resumption.NodeChoices(
                    Form.nodes(without),
                    Form.optional(key, path -> path),
                    Form.optional(out, path -> OutputFolder.at(path).toString()),
                    null);
            form.close();
            resume.accept(Resumption.AS_IT_IS.withNodes(choices));
        });
    }

    void writeForClients(Notice outcome) {
        Form form = new Form(desk);
        TextField folder = form.path("cert.files.folder", "", Browse::folder);
        TextField certificate = form.path("cert.files.reissue", "", Browse::file);
        certificate.setVisible(!rotation.reverse() && rotation.marks().contains(CertRotation.Mark.NEW_SIGNS));
        form.add(Views.paragraph(Texts.get("cert.files.text"), "muted"));
        form.open(Texts.get("cert.files.title"), "cert.files.action", () -> {
            OutputFolder output = OutputFolder.at(Form.required(folder));
            Path old = Form.optional(certificate, InputFiles::path);
            form.send(() -> write(old, output), done -> outcome.show(Tone.SUCCESS, done, ""));
        });
    }

    /** Returns the text that tells what was written. */
    private String write(@Nullable Path old, OutputFolder output) {
        List<CertificateFile> reissued = old == null
                ? List.of()
                : List.of(CertificateFile.read(InputFiles.read(old), old.toString(), List.of()));
        List<Path> written = desk.workspace().renewals().writeForClients(rotation.id(), reissued, output);
        String names =
                written.stream().map(file -> file.getFileName().toString()).collect(joining(", "));
        return Texts.get("cert.files.done", names, AtomicFiles.folderOf(written.get(0)));
    }
}
