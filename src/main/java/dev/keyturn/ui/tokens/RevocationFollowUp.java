package dev.keyturn.ui.tokens;

import static java.util.stream.Collectors.joining;

import atlantafx.base.theme.Styles;
import dev.keyturn.base.Cancellation;
import dev.keyturn.base.Durations;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.PlainText;
import dev.keyturn.consul.acl.Grant;
import dev.keyturn.ghost.GhostReport;
import dev.keyturn.ghost.GhostScan;
import dev.keyturn.procedure.model.ProgressListener;
import dev.keyturn.procedure.model.Resumption;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.inventory.ListedToken;
import dev.keyturn.token.inventory.TokenList;
import dev.keyturn.token.inventory.TokenMark;
import dev.keyturn.token.journal.Rotation;
import dev.keyturn.token.rotation.Leak;
import dev.keyturn.token.rotation.Revocations;
import dev.keyturn.ui.common.BackgroundTask;
import dev.keyturn.ui.common.Dialogs;
import dev.keyturn.ui.common.HolderPhrases;
import dev.keyturn.ui.common.Notice;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.holders.HolderWords;
import dev.keyturn.ui.session.Form;
import dev.keyturn.ui.session.Session;
import dev.keyturn.ui.session.ViewContext;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import javafx.geometry.Insets;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.control.TextField;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;

/** Shows what is left to do once a token is revoked: a successor, the ghosts, and the tokens that an intruder may have made. */
final class RevocationFollowUp {
    private final ViewContext desk;
    private final Session session;
    private final Rotation record;
    private final Revocations leaks;
    private final Form form;
    private final Cancellation scan = new Cancellation();
    private Dialogs.Handle dialog = () -> {};

    private RevocationFollowUp(ViewContext desk, Rotation record) {
        this.desk = desk;
        this.session = desk.session();
        this.record = record;
        this.form = new Form(desk);
        this.leaks = session.workspace.rotations().leaks();
    }

    static void open(ViewContext desk, Leak leak, Rotation record) {
        RevocationFollowUp page = new RevocationFollowUp(desk, record);
        page.form.add(Notice.of(
                Tone.SUCCESS,
                Texts.get(leak.emptied() ? "revoked.emptied" : "revoked.done"),
                Texts.get("revoked.caches")));
        if (!record.warnings().isEmpty()) {
            page.form.add(Notice.of(
                    Tone.WARNING,
                    record.warnings().stream().map(Texts::sentence).collect(joining("\n")),
                    ""));
        }
        page.findHolders();
        page.scanForGhosts();
        if (leak.writesAcls()) {
            page.listNewTokens(Optional.ofNullable(leak.note().born()).orElse(Instant.EPOCH));
        }
        page.dialog = desk.dialogs()
                .tell(Texts.get("revoked.title", Texts.heading(leak.title())), page.form, page.scan::cancel);
    }

    private void findHolders() {
        Notice unchecked = Notice.ofUnchecked(record.unchecked());
        form.add(unchecked);
        if (record.isFinished()) {
            return;
        }
        Label text = Views.paragraph(Texts.get("revoked.searching"));
        Button next = Views.button(
                Texts.get("revoked.review"), () -> leave(() -> desk.navigation().showRotation(record)), Styles.ACCENT);
        next.setId("successor");
        next.setDisable(true);
        form.add(section("revoked.successor", text, next));
        Consumer<Rotation> show = found -> session.reload(() -> {
            unchecked.showUnchecked(found.unchecked());
            offerSuccessor(found, text, next);
            next.setDisable(false);
        });
        BackgroundTask.once(() -> leaks.findHolders(record, ProgressListener.NONE), show, failure -> {
            text.setText(Texts.sentence(failure.messageAndHint()));
            next.setDisable(false);
        });
    }

    private void offerSuccessor(Rotation found, Label text, Button next) {
        List<Holder> waiting = found.terms().holders().stream()
                .filter(holder -> !holder.equals(Holder.KEYTURN))
                .toList();
        List<Holder> undecided =
                found.pause() == null ? List.of() : found.pause().missed();
        List<String> sentences = new ArrayList<>();
        if (!waiting.isEmpty()) {
            sentences.add(Texts.get("revoked.holders", Texts.few(waiting, HolderWords::of)));
            next.setText(Texts.get("action.successor"));
            next.setOnAction(event -> leave(() -> {
                desk.navigation().showRotation(found);
                session.drives.resume(found, Resumption.AS_IT_IS, desk.dialogs()::report);
            }));
        }
        found.warnings().stream()
                .filter(warning -> !record.warnings().contains(warning))
                .map(warning -> HolderPhrases.sentence(warning, found.terms().holders()))
                .forEach(sentences::add);
        if (!undecided.isEmpty()) {
            sentences.add(Texts.get("revoked.undecided", Texts.few(undecided, HolderWords::of)));
        }
        text.setText(sentences.isEmpty() ? Texts.get("revoked.noholders") : String.join("\n", sentences));
    }

    private void scanForGhosts() {
        Label found = Views.paragraph(Texts.get("revoked.scanning"));
        Button show = Views.button(
                Texts.get("revoked.services"),
                () -> leave(() -> desk.navigation().scanForGhosts(record.cluster())));
        form.add(section("overview.ghosts", found, show));
        BackgroundTask.once(
                () -> session.workspace.ghosts().scan(record.cluster(), GhostScan.SETTLE, progress -> {}, scan),
                report -> found.setText(summary(report)),
                failure -> found.setText(Texts.sentence(failure.getMessage())));
    }

    private static String summary(GhostReport report) {
        String ghosts = report.ghosts().isEmpty()
                ? Texts.get("revoked.noghosts")
                : Texts.few(report.ghosts(), ghost -> ghost.registration().words() + " on " + ghost.node()) + ".";
        return ghosts + RevokeDialog.gapsIn(report.unchecked());
    }

    private void listNewTokens(Instant born) {
        VBox list = new VBox(6);
        BackgroundTask listing = new BackgroundTask();
        form.add(section("revoked.tokens", Views.paragraph(Texts.get("revoked.tokens.text"))));
        Button look = new Button(Texts.get("revoked.list"));
        TextField since = form.add("revoked.since", new TextField(PlainText.time(born)), look);
        form.add(list);
        look.setOnAction(event -> form.attempt(() -> {
            Instant from = Durations.parseTimeOrAge(Form.required(since), session.now());
            listing.start(
                    () -> createdSince(from),
                    made -> list.getChildren().setAll(draw(made.lines()), Notice.ofUnchecked(made.unchecked())),
                    form.result::show);
        }));
        since.setOnAction(event -> look.fire());
        look.fire();
    }

    private record Made(List<String> lines, List<NotChecked> unchecked) {}

    private Made createdSince(Instant from) {
        TokenList made = leaks.createdSince(record, from);
        return new Made(made.all().stream().map(this::line).toList(), made.unchecked());
    }

    private static Region draw(List<String> tokens) {
        return Views.styled(Views.lines(tokens.isEmpty() ? List.of(Texts.get("revoked.tokens.none")) : tokens), "code");
    }

    private String line(ListedToken each) {
        String created = each.token().created().map(PlainText::time).orElse("");
        String grants = Texts.few(each.token().grants(), Grant::label);
        boolean ours = each.is(TokenMark.OWN) || !leaks.originOf(each).isEmpty();
        return PlainText.line(each.accessor().substring(0, 8) + "  " + created + "  "
                        + each.token().description()) + " (" + grants + ")"
                + (ours ? " " + Texts.get("revoked.tokens.ours") : "");
    }

    private void leave(Runnable elsewhere) {
        dialog.close();
        elsewhere.run();
    }

    private static Node section(String title, Label text, Button... actions) {
        HBox row = Views.row(12, Views.growing(new VBox(2, Views.label(Texts.get(title), "strong"), text)));
        row.getChildren().addAll(actions);
        row.setPadding(new Insets(6, 0, 6, 0));
        return row;
    }
}
