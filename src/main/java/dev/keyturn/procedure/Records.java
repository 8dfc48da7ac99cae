package dev.keyturn.procedure;

import static java.util.stream.Collectors.joining;

import dev.keyturn.activity.CommandLines;
import dev.keyturn.activity.Evidence;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.Json;
import dev.keyturn.notify.Notification;
import dev.keyturn.notify.Outbox;
import dev.keyturn.procedure.model.Pause;
import dev.keyturn.procedure.model.State;
import dev.keyturn.procedure.model.Status;
import dev.keyturn.store.Transaction;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;

/** Writes what an auditor and the people on call learn of a procedure. */
public final class Records {
    private Records() {}

    public static Evidence.Outcome outcomeOf(Status status) {
        Json json = status.json(false);
        Function<String, String> fact = label -> status.facts().stream()
                .filter(each -> each.label().equals(label) && !each.noun().equals("accessor"))
                .map(each -> (each.value() + " " + each.detail()).strip())
                .collect(joining("; "));
        return new Evidence.Outcome(
                status.kind(),
                status.title(),
                status.cluster(),
                status.isMember() ? status.journal().leadId() : null,
                status.started(),
                status.standing(true),
                status.isFinished(),
                json.text("oldAccessor"),
                json.text("newAccessor"),
                fact.apply("Old"),
                fact.apply("New"),
                json.text("watched"),
                status.rows().stream()
                        .map(row -> new Evidence.Proof(row.name(), row.result(), row.detail()))
                        .toList(),
                status.gaps(),
                status.warnings(),
                status.notes());
    }

    static void keep(Transaction draft, Status status) {
        Evidence.change(
                draft,
                status.id(),
                before -> before.with(outcomeOf(status), status.journal().reverse()));
    }

    /** Of a batch, people hear of the whole, and of the first member that pauses for each reason in one drive. */
    static void tell(Transaction draft, Status status, Instant now, String drive) {
        Pause pause = status.pause();
        String id = status.journal().leadId();
        String name = (status.isMember()
                        ? "Batch " + id
                        : Character.toUpperCase(status.name().charAt(0))
                                + status.name().substring(1))
                + " on " + status.cluster();
        if (pause != null) {
            // These come again without anybody having tried to mend them.
            boolean recurs = pause.mayPass() || pause.code() == ErrorCode.SUCCESSOR_UNDELIVERED;
            if (pause.code() != ErrorCode.WAVE_PAUSED
                    && pause.code() != ErrorCode.OUTSIDE_HOURS
                    && Outbox.isNews(draft, (recurs ? id : drive) + " " + pause.code())) {
                Outbox.add(
                        draft,
                        of(
                                status,
                                Notification.Event.PAUSED,
                                name + " has paused: " + pause.message() + ". To see what helps: keyturn rotation show "
                                        + id,
                                now));
            }
        } else if (status.isMember()) {
            return;
        } else if (status.isFinished()) {
            String left = status.isFullyChecked() ? "" : " Not everything was checked: keyturn rotation show " + id;
            Outbox.add(
                    draft,
                    of(
                            status,
                            status.journal().reverse() ? Notification.Event.ROLLED_BACK : Notification.Event.DONE,
                            name + ": " + status.outcome().headline() + left,
                            now));
        } else if (status.state() == State.WAITING) {
            Outbox.add(
                    draft,
                    of(
                            status,
                            Notification.Event.WAITING,
                            name + " has served its holders, and is " + status.standing(false)
                                    + ". To end the wait: keyturn rotation approve " + id,
                            now));
        }
    }

    private static Notification of(Status status, Notification.Event event, String text, Instant now) {
        Json json = status.json(false);
        return new Notification(
                event,
                CommandLines.shortened(
                        text, status.rows().stream().map(Status.Row::name).toList()),
                status.cluster(),
                now,
                status.journal().leadId(),
                json.text("oldAccessor"),
                json.text("newAccessor"),
                List.of());
    }
}
