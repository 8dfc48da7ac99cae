package dev.keyturn.ui.procedure;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import atlantafx.base.theme.Styles;
import dev.keyturn.base.BlockedException;
import dev.keyturn.base.Blocker;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.PlainText;
import dev.keyturn.cert.journal.CertRotation;
import dev.keyturn.procedure.Procedures;
import dev.keyturn.procedure.model.OpenAction;
import dev.keyturn.procedure.model.Resumption;
import dev.keyturn.procedure.model.Status;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.journal.Rotation;
import dev.keyturn.ui.common.Notice;
import dev.keyturn.ui.common.SecretClipboard;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.holders.Mark;
import dev.keyturn.ui.holders.TokenPicture;
import dev.keyturn.ui.session.Form;
import dev.keyturn.ui.session.ViewContext;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.ScrollPane;
import javafx.scene.control.TextField;
import javafx.scene.control.Tooltip;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import org.jspecify.annotations.Nullable;
import org.kordamp.ikonli.feather.Feather;

/**
 * Makes buttons of a procedure's actions, and carries them out after the questions that go before.
 *
 * @param outcome shows what an action has done besides moving the procedure on
 */
record ProcedureActions(ViewContext desk, Notice outcome, Runnable beforeEach) {

    Button button(Status status, OpenAction action) {
        Button button = Views.unshrinkable(new Button(action.label()));
        button.setId(action.type().name().toLowerCase(Locale.ROOT).replace('_', '-'));
        switch (action.type()) {
            case RESUME -> Views.withIcon(Feather.PLAY, button);
            case COPY_SECRET ->
                Views.withIcon(Feather.COPY, button).setTooltip(new Tooltip(Texts.get("action.secret.tip")));
            case ROLL_BACK -> Views.withIcon(Feather.ROTATE_CCW, button);
            case CLIENT_FILES -> Views.withIcon(Feather.DOWNLOAD, button);
            default -> {}
        }
        if (action.rank() == OpenAction.Rank.PRIMARY) {
            button.getStyleClass().add(Styles.ACCENT);
        }

        button.setOnAction(event -> perform(status, action, button));
        return button;
    }

    void perform(Status status, OpenAction action, Button source) {
        beforeEach.run();
        switch (action.type()) {
            case RESUME, CONSENT, ACCEPT -> ask(action.question(), () -> resume(status, action.resumption()));
            case APPROVE ->
                ask(
                        action.question(),
                        () -> desk.change(
                                () -> desk.workspace().rotations().approve(status.id()),
                                () -> resume(status, Resumption.AS_IT_IS)));
            case CONFIRM -> confirm(status, action);
            case ADD_HOLDER -> new AddHolderDialog(desk, (Rotation) status.journal()).open();
            case REVIEW -> status.pausedMember().ifPresent(this::showMember);
            case SKIP -> skip(status, action);
            case AMEND -> CertForms.amend(desk, status, change -> resume(status, change));
            case CLIENT_FILES -> certForms(status).writeForClients(outcome);
            case COPY_SECRET ->
                desk.inBackground(
                        () -> desk.workspace().rotations().revealSecret(action.id()),
                        secret -> desk.session().clipboard.copy(secret, source));
            case ROLL_BACK -> rollBack(status, action);
            case FORGET -> ask(status.forgetQuestion(), () -> forget(status));
        }
    }

    void showMember(Status member) {
        ProcedurePane pane = new ProcedurePane(desk);
        pane.follow(member.id());
        pane.setPrefSize(760, 420);
        desk.dialogs().tell(Texts.heading(member.title()), pane, pane::dispose);
    }

    /** Offers to accept the blockers that refuse it, where all of them can be accepted. */
    private void resume(Status status, Resumption change) {
        desk.session().drives.resume(status.journal(), change, failure -> {
            if (failure instanceof BlockedException blocked
                    && blocked.blockers().stream().allMatch(each -> each.code().canBeAccepted())) {
                offerToAccept(blocked.blockers(), codes -> resume(status, change.accepting(codes)));
            } else {
                desk.dialogs().report(failure);
            }
        });
    }

    private void offerToAccept(List<Blocker> blockers, Consumer<Set<ErrorCode>> accepted) {
        Set<ErrorCode> codes = blockers.stream().map(Blocker::code).collect(toSet());
        List<String> reasons =
                blockers.stream().map(each -> Texts.sentence(each.message())).toList();
        String consequences = codes.stream().map(ErrorCode::consequence).collect(joining("\n"));
        VBox text = new VBox(12, Views.lines(reasons), Views.paragraph(consequences, "strong"));
        desk.dialogs()
                .confirm(Texts.get("overrule.title"), text, Texts.get("action.overrule"), () -> accepted.accept(codes));
    }

    /** The question is that of the newest status, since the secret may have been copied a moment ago. */
    private void confirm(Status status, OpenAction action) {
        desk.inBackground(() -> procedures().choose(status.id()), latest -> {
            OpenAction same = latest.rows().stream()
                    .flatMap(row -> row.actions().stream())
                    .filter(each -> each.resumption().equals(action.resumption()))
                    .findFirst()
                    .orElse(action);
            ask(same.question(), () -> resume(status, action.resumption()));
        });
    }

    private void skip(Status status, OpenAction action) {
        Form form = new Form(desk, Views.paragraph(Texts.get("batch.skip.text")));
        TextField limit =
                form.text("batch.skip", String.valueOf(action.resumption().skip()));
        form.open(Texts.get("batch.skip.title"), "action.resume", () -> {
            Resumption skipping = Resumption.AS_IT_IS.skipping(Form.number(limit));
            form.close();
            resume(status, skipping);
        });
    }

    private void rollBack(Status status, OpenAction action) {
        Button copy = SecretClipboard.button("plan.copy", Feather.TERMINAL, action::asCommand);
        Runnable agreed = () -> desk.session().drives.rollBack(status.journal(), desk.dialogs()::report);
        desk.inBackground(
                () -> {
                    procedures().requireRollbackPossible(status);
                    return procedures().choose(status.id()).rollbackQuestion();
                },
                question -> ask(question, itemsOf(status, question), agreed, copy));
    }

    private void forget(Status status) {
        desk.inBackground(
                () -> procedures().forget(status.id(), status.isExposed()),
                left -> desk.session().reload(() -> {
                    if (!left.isEmpty()) {
                        desk.dialogs().tell(Texts.get("forget.left"), Notice.ofUnchecked(left), () -> {});
                    }
                }));
    }

    /** The holders that a token's rollback serves are drawn as its picture. */
    private Optional<Region> itemsOf(Status status, OpenAction.Question question) {
        if (!(status.journal() instanceof Rotation rotation)) {
            return lines(question);
        }
        Set<String> served = Set.copyOf(question.items());
        Map<Holder, Mark> marks = new LinkedHashMap<>();
        rotation.deliveries().stream()
                .filter(each -> served.contains(each.holder().toString()))
                .forEach(each -> marks.put(each.holder(), Mark.planned()));
        if (marks.isEmpty()) {
            return lines(question);
        }
        TokenPicture picture = new TokenPicture(desk);
        picture.show(rotation.token(rotation.outgoing()).token(), marks, new Region());
        ScrollPane scrolling = Views.reading(picture);
        scrolling.setPrefSize(760, 240);
        return Optional.of(scrolling);
    }

    private static Optional<Region> lines(OpenAction.Question question) {
        return question.items().isEmpty()
                ? Optional.empty()
                : Optional.of(Views.styled(
                        Views.lines(
                                question.items().stream().map(PlainText::line).toList()),
                        "code"));
    }

    private void ask(OpenAction.@Nullable Question question, Runnable agreed) {
        if (question == null) {
            agreed.run();
        } else {
            ask(question, lines(question), agreed);
        }
    }

    private void ask(OpenAction.Question question, Optional<Region> items, Runnable agreed, Node... more) {
        VBox body = new VBox(12);
        question.text()
                .forEach(text ->
                        body.getChildren().add(Views.paragraph(text.endsWith(":") ? text : Texts.sentence(text))));
        items.ifPresent(shown -> {
            body.getChildren().add(1, shown);
            body.setPrefWidth(shown.getPrefWidth());
        });
        body.getChildren().addAll(more);
        desk.dialogs().confirm(PlainText.line(question.title()), body, question.verb(), agreed);
    }

    private CertForms certForms(Status status) {
        return new CertForms(desk, (CertRotation) status.journal());
    }

    private Procedures procedures() {
        return desk.workspace().procedures();
    }
}
