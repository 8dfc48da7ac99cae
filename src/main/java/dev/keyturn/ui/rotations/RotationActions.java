package dev.keyturn.ui.rotations;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.procedure.BlockedException;
import dev.keyturn.procedure.Blocker;
import dev.keyturn.procedure.Result;
import dev.keyturn.rotation.Delivery;
import dev.keyturn.rotation.Pause;
import dev.keyturn.rotation.Resumption;
import dev.keyturn.rotation.Rotation;
import dev.keyturn.rotation.Rotations;
import dev.keyturn.ui.common.Desk;
import dev.keyturn.ui.common.Dialogs;
import dev.keyturn.ui.common.Job;
import dev.keyturn.ui.common.SecretClipboard;
import dev.keyturn.ui.common.Session;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import javafx.scene.control.Button;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import org.kordamp.ikonli.feather.Feather;
import org.kordamp.ikonli.javafx.FontIcon;

/** What the administrator can do to a rotation, with the questions that go before. */
final class RotationActions {

    private final Session session;
    private final Dialogs dialogs;
    private final Rotations rotations;

    RotationActions(Desk desk) {
        this.session = desk.session();
        this.dialogs = desk.dialogs();
        this.rotations = session.workspace.rotations();
    }

    void resume(Rotation rotation, Resumption change) {
        session.drives.drive(
                rotation,
                (listener, cancellation) -> rotations.resume(rotation.id(), change, listener, cancellation),
                id -> {},
                failure -> refused(dialogs, change, failure, accepting -> resume(rotation, accepting)));
    }

    /** Asks first where Keyturn has reason to doubt it: the delivery failed, or it never gave the secret out. */
    void confirm(Rotation rotation, Delivery delivery) {
        Runnable confirmed =
                () -> resume(rotation, Resumption.confirming(delivery.holder().toString()));
        boolean failed = delivery.result() == Result.FAILED;
        new Job()
                .start(
                        () -> rotations.records().revealed().contains(rotation.id()),
                        revealed -> {
                            if (failed || !revealed) {
                                dialogs.confirm(
                                        Texts.get("confirm.title"),
                                        Texts.get(
                                                failed ? "confirm.failed" : "confirm.unseen",
                                                PlainText.line(delivery.holder().toString())),
                                        Texts.get("action.confirm"),
                                        confirmed);
                            } else {
                                confirmed.run();
                            }
                        },
                        dialogs::report);
    }

    void overrule(Rotation rotation, Pause pause) {
        dialogs.confirm(
                Texts.get("overrule.title"),
                Texts.get("overrule." + pause.code()),
                Texts.get("action.overrule"),
                () -> resume(rotation, Resumption.overruling()));
    }

    void rollBack(Rotation rotation) {
        new Job()
                .start(
                        () -> {
                            rotations.requireRollbackPossible(rotation);
                            return rotations.records().changedBy(rotation);
                        },
                        changed -> dialogs.confirm(
                                Texts.get("rollback.title", name(rotation), rotation.cluster()),
                                rollbackPlan(rotation, changed),
                                Texts.get("rollback.action"),
                                () -> session.drives.drive(
                                        rotation,
                                        (listener, cancellation) ->
                                                rotations.rollback(rotation.id(), null, listener, cancellation),
                                        id -> {},
                                        dialogs::report)),
                        dialogs::report);
    }

    private static Region rollbackPlan(Rotation rotation, List<Delivery> changed) {
        Button copy = new Button(Texts.get("plan.copy"), new FontIcon(Feather.TERMINAL));
        copy.setOnAction(event -> SecretClipboard.copyText("keyturn rotation rollback " + rotation.id(), copy));
        Region holders = Views.lines(
                changed.isEmpty()
                        ? List.of(Texts.get("rotation.untouched"))
                        : changed.stream()
                                .map(each -> PlainText.line(each.holder().toString()))
                                .toList());
        holders.getStyleClass().add("code");
        return new VBox(
                12,
                Views.paragraph(Texts.get("rollback.text")),
                holders,
                Views.paragraph(Texts.get("rollback.trial")),
                copy);
    }

    private static String name(Rotation rotation) {
        return Texts.heading(rotation.title());
    }

    void copySecret(Rotation rotation, Button source) {
        new Job()
                .start(
                        () -> rotations.revealSecret(rotation.id()),
                        secret -> session.clipboard.copy(secret, source),
                        dialogs::report);
    }

    void forget(Rotation rotation) {
        dialogs.confirm(
                Texts.get("forget.title", name(rotation), rotation.cluster()),
                Texts.get(rotation.isExposed() ? "forget.exposed" : "forget.text"),
                Texts.get("forget.action"),
                () -> new Job()
                        .run(
                                () -> rotations.forget(rotation.id(), rotation.isExposed()),
                                () -> session.reload(() -> {}),
                                dialogs::report));
    }

    /** Offers to accept the blockers, where all of them can be. */
    static void refused(Dialogs dialogs, Resumption change, KeyturnException failure, Consumer<Resumption> again) {
        if (failure instanceof BlockedException blocked
                && blocked.blockers().stream().allMatch(each -> each.code().canBeAccepted())) {
            Set<Blocker.Code> codes =
                    blocked.blockers().stream().map(Blocker::code).collect(toSet());
            VBox text = new VBox(
                    12,
                    Views.lines(blocked.blockers().stream()
                            .map(each -> Texts.sentence(each.message()))
                            .toList()),
                    Views.paragraph(
                            codes.stream().map(Blocker.Code::consequence).collect(joining("\n")), "strong"));
            dialogs.confirm(
                    Texts.get("overrule.title"),
                    text,
                    Texts.get("action.overrule"),
                    () -> again.accept(change.accepting(codes)));
        } else {
            dialogs.report(failure);
        }
    }
}
