package dev.keyturn.ui.rotations;

import static java.util.Objects.requireNonNull;

import dev.keyturn.rotation.BatchStatus;
import dev.keyturn.rotation.Batches;
import dev.keyturn.rotation.Resumption;
import dev.keyturn.rotation.Rotation;
import dev.keyturn.ui.common.Desk;
import dev.keyturn.ui.common.Form;
import dev.keyturn.ui.common.Job;
import dev.keyturn.ui.common.Session;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import javafx.scene.control.TextField;
import org.jspecify.annotations.Nullable;

/** What the administrator can do to a batch as a whole, with the questions that go before. */
final class BatchActions {
    private final Desk desk;
    private final Session session;
    private final Batches batches;

    BatchActions(Desk desk) {
        this.desk = desk;
        this.session = desk.session();
        this.batches = session.workspace.rotations().batches();
    }

    void resume(BatchStatus batch, Resumption change, @Nullable Integer skip) {
        session.drives.drive(
                batch.members().get(0),
                (listener, cancellation) -> batches.resume(batch.id(), change, skip, listener, cancellation)
                        .members()
                        .get(0),
                id -> {},
                failure -> RotationActions.refused(
                        desk.dialogs(), change, failure, accepting -> resume(batch, accepting, skip)));
    }

    void overrule(BatchStatus batch) {
        desk.dialogs()
                .confirm(
                        Texts.get("overrule.title"),
                        Texts.get("overrule."
                                + requireNonNull(batch.paused().orElseThrow().pause())
                                        .code()),
                        Texts.get("action.overrule"),
                        () -> resume(batch, Resumption.overruling(), null));
    }

    void skipMore(BatchStatus batch) {
        Form form = new Form();
        form.add(Views.paragraph(Texts.get("batch.skip.text")));
        TextField limit = form.text("batch.skip", Integer.toString(batch.batch().skipLimit() + 1));
        form.open(
                desk,
                Texts.get("batch.skip.title"),
                Texts.get("action.resume"),
                () -> {
                    int number = Form.number(limit);
                    return () -> number;
                },
                number -> resume(batch, Resumption.AS_IT_IS, number));
    }

    void rollBack(BatchStatus batch) {
        desk.dialogs()
                .confirm(
                        Texts.get("batch.rollback.title", batch.batch().cluster()),
                        Texts.get("batch.rollback.text"),
                        Texts.get("rollback.action"),
                        () -> session.drives.drive(
                                batch.members().get(0),
                                (listener, cancellation) -> batches.rollback(batch.id(), null, listener, cancellation)
                                        .members()
                                        .get(0),
                                id -> {},
                                desk.dialogs()::report));
    }

    void forget(BatchStatus batch) {
        boolean exposed = batch.members().stream().anyMatch(Rotation::isExposed);
        desk.dialogs()
                .confirm(
                        Texts.get("batch.forget.title", batch.batch().cluster()),
                        Texts.get(exposed ? "forget.exposed" : "forget.text"),
                        Texts.get("forget.action"),
                        () -> new Job()
                                .run(
                                        () -> batches.forget(batch.id(), exposed),
                                        () -> session.reload(() -> {}),
                                        desk.dialogs()::report));
    }
}
