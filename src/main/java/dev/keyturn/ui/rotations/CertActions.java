package dev.keyturn.ui.rotations;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import atlantafx.base.theme.Styles;
import dev.keyturn.base.AtomicFiles;
import dev.keyturn.base.Cancellation;
import dev.keyturn.base.InputFiles;
import dev.keyturn.base.OutputFolder;
import dev.keyturn.base.Unchecked;
import dev.keyturn.cluster.NodePattern;
import dev.keyturn.pki.Contents;
import dev.keyturn.procedure.Blocker;
import dev.keyturn.renewal.Amendment;
import dev.keyturn.renewal.CertListener;
import dev.keyturn.renewal.CertRotation;
import dev.keyturn.renewal.Halt;
import dev.keyturn.renewal.Site;
import dev.keyturn.ui.common.Desk;
import dev.keyturn.ui.common.Form;
import dev.keyturn.ui.common.Job;
import dev.keyturn.ui.common.Notice;
import dev.keyturn.ui.common.SecretClipboard;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import dev.keyturn.ui.common.Views;
import dev.keyturn.workspace.Renewals;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import javafx.scene.control.Button;
import javafx.scene.control.TextField;
import javafx.scene.layout.VBox;
import org.kordamp.ikonli.feather.Feather;
import org.kordamp.ikonli.javafx.FontIcon;

/** What the administrator can do to a renewal or a rollover, with the questions that go before. */
record CertActions(Desk desk) {
    /** The window keeps ticking nodes off while the administrator installs their files. */
    static final Duration WATCH = Duration.ofHours(1);

    void resume(CertRotation rotation) {
        resume(rotation, Amendment.waiting(WATCH));
    }

    /** Gives the word that the pause asks for, after saying what follows from it. */
    void consent(CertRotation rotation) {
        Halt pause = requireNonNull(rotation.pause());
        Halt.Consent consent = pause.consent().orElseThrow();
        desk.dialogs()
                .confirm(
                        Texts.get("cert." + consent.word() + ".title"),
                        pause.asksAboutClients()
                                ? Texts.get("cert.clients." + pause.code())
                                : Texts.sentence(pause.message()),
                        Texts.get("cert." + consent.word() + ".action"),
                        () -> resume(
                                rotation,
                                new Amendment(List.of(), Set.of(), List.of(), Set.of(consent), null, null, WATCH)));
    }

    void accept(CertRotation rotation, Blocker.Code code) {
        desk.dialogs()
                .confirm(
                        Texts.get("overrule.title"),
                        code.consequence(),
                        Texts.get("action.overrule"),
                        () -> resume(
                                rotation,
                                new Amendment(List.of(), Set.of(code), List.of(), Set.of(), null, null, WATCH)));
    }

    void confirm(CertRotation rotation, Site site) {
        resume(
                rotation,
                new Amendment(List.of(), Set.of(), List.of(new NodePattern(site.name())), Set.of(), null, null, WATCH));
    }

    /** For what a pause asks to be told: nodes to leave out, a key's path, or a folder. */
    void amend(CertRotation rotation) {
        Form form = new Form();
        TextField without = form.text("cert.without", "");
        TextField key =
                form.text("cert.key", requireNonNullElse(rotation.request().key(), ""));
        TextField out =
                form.path("cert.out", requireNonNullElse(rotation.request().out(), ""), Views::browseFolder);
        key.setVisible(rotation.kind() == CertRotation.Kind.CA
                && desk.session().chosenCluster().isPresent());
        out.setVisible(rotation.kind() != CertRotation.Kind.CONNECT);
        form.add(Views.paragraph(Texts.get("cert.amend.text"), "muted"));
        desk.dialogs()
                .ask(
                        Texts.get("cert.amend.title"),
                        form,
                        Texts.get("action.resume"),
                        Styles.ACCENT,
                        dialog -> form.attempt(() -> {
                            Amendment change = new Amendment(
                                    Form.value(without).isEmpty()
                                            ? List.of()
                                            : NodePattern.parseList(Form.value(without)),
                                    Set.of(),
                                    List.of(),
                                    Set.of(),
                                    Form.value(key).isEmpty() ? null : Form.value(key),
                                    Form.value(out).isEmpty()
                                            ? null
                                            : OutputFolder.at(Form.value(out)).toString(),
                                    WATCH);
                            dialog.close();
                            resume(rotation, change);
                        }));
    }

    void writeForClients(CertRotation rotation, Notice outcome) {
        Form form = new Form();
        TextField folder = form.path("cert.files.folder", "", Views::browseFolder);
        TextField certificate = form.path("cert.files.reissue", "", Views::browse);
        certificate.setVisible(!rotation.reverse() && rotation.marks().contains(CertRotation.Mark.NEW_SIGNS));
        form.add(Views.paragraph(Texts.get("cert.files.text"), "muted"));
        form.open(
                desk,
                Texts.get("cert.files.title"),
                Texts.get("cert.files.action"),
                () -> {
                    OutputFolder output = OutputFolder.at(Form.required(folder));
                    List<Path> files = Stream.of(Form.value(certificate))
                            .filter(path -> !path.isEmpty())
                            .map(InputFiles::path)
                            .toList();
                    return () -> renewals()
                            .writeForClients(
                                    rotation.id(),
                                    files.stream()
                                            .map(file ->
                                                    Contents.read(InputFiles.read(file), file.toString(), List.of()))
                                            .toList(),
                                    output);
                },
                written -> outcome.show(
                        Tone.SUCCESS,
                        Texts.get(
                                "cert.files.done",
                                written.stream()
                                        .map(file -> file.getFileName().toString())
                                        .collect(joining(", ")),
                                AtomicFiles.folderOf(written.get(0))),
                        ""));
    }

    void rollBack(CertRotation rotation) {
        Button copy = new Button(Texts.get("plan.copy"), new FontIcon(Feather.TERMINAL));
        copy.setOnAction(event -> SecretClipboard.copyText("keyturn rotation rollback " + rotation.id(), copy));
        new Job()
                .run(
                        () -> renewals().requireRollbackPossible(rotation),
                        () -> desk.dialogs()
                                .confirm(
                                        Texts.get("cert.rollback.title", rotation.cluster()),
                                        new VBox(12, Views.paragraph(Texts.of("cert.rollback", rotation.kind())), copy),
                                        Texts.get("rollback.action"),
                                        () -> drive(
                                                rotation,
                                                (listener, cancellation) -> renewals()
                                                        .rollback(
                                                                rotation.id(),
                                                                Amendment.waiting(WATCH),
                                                                listener,
                                                                cancellation))),
                        desk.dialogs()::report);
    }

    void forget(CertRotation rotation) {
        desk.dialogs()
                .confirm(
                        Texts.get("cert.forget.title"),
                        Texts.get("cert.forget.text"),
                        Texts.get("forget.action"),
                        () -> new Job()
                                .start(
                                        () -> renewals().forget(rotation.id()),
                                        left -> desk.session().reload(() -> tell(left)),
                                        desk.dialogs()::report));
    }

    private void tell(List<Unchecked> left) {
        if (!left.isEmpty()) {
            Notice notice = new Notice();
            notice.showUnchecked(left);
            desk.dialogs().tell(Texts.get("cert.forget.left"), notice, () -> {});
        }
    }

    private void resume(CertRotation rotation, Amendment change) {
        drive(rotation, (listener, cancellation) -> renewals().resume(rotation.id(), change, listener, cancellation));
    }

    private void drive(CertRotation rotation, BiFunction<CertListener, Cancellation, CertRotation> work) {
        desk.session().drives.driveCertificates(rotation, work, id -> {}, desk.dialogs()::report);
    }

    private Renewals renewals() {
        return desk.session().workspace.renewals();
    }
}
