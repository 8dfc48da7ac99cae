package dev.keyturn.ui.procedure;

import static java.util.stream.Collectors.joining;

import dev.keyturn.base.file.AtomicFiles;
import dev.keyturn.base.file.InputFiles;
import dev.keyturn.base.file.OutputFolder;
import dev.keyturn.cert.journal.CertRequest;
import dev.keyturn.cert.journal.CertRotation;
import dev.keyturn.pki.file.CertificateFile;
import dev.keyturn.procedure.model.Resumption;
import dev.keyturn.procedure.model.Status;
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
import java.util.Optional;
import java.util.function.Consumer;
import javafx.scene.control.TextField;
import org.jspecify.annotations.Nullable;

/** The forms with which the administrator helps a renewal or a rollover on. */
record CertForms(ViewContext desk, CertRotation rotation) {
    /** Asks for what a pause needs to be told: nodes to leave out and, for certificates, a key's path or a folder. */
    static void amend(ViewContext desk, Status status, Consumer<Resumption> resume) {
        Optional<CertRequest> request = Optional.ofNullable(
                status.journal() instanceof CertRotation rotation && rotation.kind() != CertRotation.Kind.CONNECT
                        ? rotation.request()
                        : null);
        Form form = new Form(desk);
        TextField without = NodePicker.field(desk, form, "cert.without");
        TextField key = form.text("cert.key", request.map(CertRequest::key).orElse(""));
        TextField out = form.path("cert.out", request.map(CertRequest::out).orElse(""), Browse::folder);
        key.setVisible(
                request.filter(each -> each.kind() == CertRotation.Kind.CA).isPresent()
                        && desk.session().chosenConsul().isPresent());
        out.setVisible(request.isPresent());
        form.add(Views.paragraph(
                Texts.get(status.journal() instanceof CertRotation ? "cert.amend.text" : "gossip.amend.text"),
                "muted"));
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
