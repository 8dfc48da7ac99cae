package dev.keyturn.schedule;

import dev.keyturn.activity.Evidence;
import dev.keyturn.base.Cancellation;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.PlainText;
import dev.keyturn.cluster.saved.SavedConsul;
import dev.keyturn.notify.Notification;
import dev.keyturn.procedure.model.Caller;
import dev.keyturn.procedure.model.Pause;
import dev.keyturn.procedure.model.ProgressListener;
import dev.keyturn.procedure.model.Resumption;
import dev.keyturn.procedure.model.State;
import dev.keyturn.procedure.model.Status;
import dev.keyturn.schedule.saved.Schedule;
import dev.keyturn.schedule.saved.Schedule.Standing;
import dev.keyturn.store.Author;
import dev.keyturn.store.file.FileLease;
import dev.keyturn.token.journal.Rotation;
import dev.keyturn.token.rotation.InterruptedTrials;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** One pass over all that is due. Only one runs at a time, and a failure of one part keeps no other from its turn. */
final class Pass {
    final Jobs jobs;
    final boolean planOnly;
    final ProgressListener listener;
    final Cancellation cancellation;
    final Aftercare aftercare;
    private final @Nullable String only;
    private final List<PassResult.Line> lines = new ArrayList<>();
    private final List<NotChecked> unchecked = new ArrayList<>();
    private final Map<String, NotChecked> silentChannels = new LinkedHashMap<>();

    Pass(Jobs jobs, @Nullable String only, boolean planOnly, ProgressListener listener, Cancellation cancellation) {
        this.jobs = jobs;
        this.only = only;
        this.planOnly = planOnly;
        this.listener = listener;
        this.cancellation = cancellation;
        this.aftercare = new Aftercare(jobs, listener, cancellation);
    }

    PassResult run() {
        if (planOnly) {
            act();
            return new PassResult(lines, List.of(), unchecked, false);
        }
        // A token that a crash has left deleted waits for nothing, not even for another pass.
        InterruptedTrials interrupted = jobs.rotations().interruptedTrials();
        interrupted.all().stream()
                .filter(each -> covers(each.cluster()))
                .forEach(each -> attempt(each.cluster(), () -> restore(interrupted, each)));
        Optional<FileLease> lease =
                FileLease.acquire(jobs.preferences().folder().lockFile("schedule-pass"), Duration.ZERO);
        if (lease.isEmpty()) {
            return PassResult.BUSY;
        }
        try (FileLease held = lease.get()) {
            send();
            List<String> consuls = jobs.clusters().directory().consuls().stream()
                    .map(SavedConsul::name)
                    .filter(this::covers)
                    .toList();
            consuls.forEach(cluster -> attempt(cluster, () -> unchecked.addAll(aftercare.look(cluster))));
            act();
            Reminders reminders = new Reminders(jobs, cancellation);
            for (String cluster : consuls) {
                attempt(cluster, () -> reminders.ofTokens(cluster));
                attempt(cluster, () -> jobs.ownTokens().rotateIfDue(cluster));
            }
            attempt("certificates", reminders::ofExpiry);
            send();
            unchecked.addAll(silentChannels.values());
            return new PassResult(
                    lines,
                    Aftercare.open(jobs).stream()
                            .filter(each -> covers(each.cluster()))
                            .toList(),
                    unchecked.stream().distinct().toList(),
                    false);
        }
    }

    /** Returns what a schedule's procedure runs under: the schedule's name and ticket, and the end of its hours. */
    Resumption under(Schedule schedule) {
        return Resumption.AS_IT_IS.by(new Caller(
                new Author(jobs.author().who(), schedule.ticket(), schedule.name()),
                schedule.duty().hours().closing(jobs.now()).orElse(null)));
    }

    /** Returns a procedure that somebody is at work on there. Two at once would each take the other's damage for its own. */
    Optional<Status> runningOn(String cluster) {
        return jobs.procedures().unfinished().stream()
                .filter(each ->
                        each.cluster().equals(cluster) && jobs.procedures().isDriven(each))
                .findFirst();
    }

    /** Sends what there is to tell, unless a channel has failed in this pass. It never runs while a token is on trial. */
    void send() {
        Channels channels = new Channels(jobs.wiring(), jobs.preferences());
        if (silentChannels.isEmpty() || channels.hasUntried()) {
            channels.send().forEach(each -> silentChannels.put(each.source(), each));
        }
    }

    private void act() {
        List<Schedule> schedules = Schedule.all(jobs.preferences()).stream()
                .filter(each -> covers(each.cluster()))
                .toList();
        jobs.procedures().unfinished().stream()
                .filter(each -> covers(each.cluster()))
                .forEach(each -> attempt(each.cluster(), () -> goOn(each)));
        for (Schedule schedule : schedules) {
            List<PassResult.Line> earlier = lines.stream()
                    .filter(line -> schedule.name().equals(line.schedule()))
                    .toList();
            attempt(schedule.name(), () -> lines.addAll(new Turn(this, schedule, earlier).take()));
        }
    }

    /** A pause waits for a person, unless only the end of the hours or the servers' absence caused it. */
    private void goOn(Status status) {
        String name = Evidence.find(jobs.preferences(), status.id())
                .flatMap(Evidence::author)
                .map(Author::schedule)
                .filter(each -> !each.isEmpty())
                .orElse(null);
        Schedule schedule = name == null
                ? null
                : jobs.preferences().find(Schedule.TABLE, name).orElse(null);
        Pause pause = status.pause();
        boolean waiting = status.state() == State.WAITING;
        if ((name == null && !waiting) || jobs.procedures().isDriven(status)) {
            return;
        }
        boolean due = waiting
                ? status.due().filter(time -> !time.isAfter(jobs.now())).isPresent()
                : !status.journal().reverse()
                        && (pause == null || pause.code() == ErrorCode.OUTSIDE_HOURS || pause.mayPass());
        BiConsumer<Standing, String> report = (standing, words) -> lines.add(new PassResult.Line(
                name, status.cluster(), standing, status.name() + " " + words, status.id(), List.of(), null));
        if (!due) {
            int index = lines.size();
            lines.add(PassResult.Line.of(name, status));
            if (waiting && !planOnly) {
                lines.set(index, PassResult.Line.of(name, jobs.rotations().checkWaiting(status)));
            }
        } else if (name != null && schedule == null) {
            report.accept(Standing.PAUSED, "is due, but its schedule has been removed; resume it yourself");
        } else if (schedule != null && !schedule.duty().hours().isOpenAt(jobs.now())) {
            report.accept(
                    Standing.POSTPONED,
                    "goes on at " + PlainText.time(schedule.duty().hours().nextOpening(jobs.now()))
                            + ", when its hours begin");
        } else if (runningOn(status.cluster()).isPresent()) {
            report.accept(Standing.POSTPONED, "is due, and waits for another that is running");
        } else if (planOnly) {
            report.accept(Standing.PLANNED, "is due, and would go on");
        } else {
            try {
                lines.add(PassResult.Line.of(
                        name,
                        jobs.procedures()
                                .resume(
                                        status.id(),
                                        schedule == null ? Resumption.AS_IT_IS : under(schedule),
                                        listener,
                                        cancellation)));
            } catch (KeyturnException e) {
                cancellation.check();
                report.accept(Standing.FAILED, "could not go on: " + e.getMessage());
                jobs.tellOnce(
                        "stuck " + status.id() + " " + e.code(),
                        Notification.of(
                                Notification.Event.BLOCKED,
                                "On " + status.cluster() + ", " + status.name() + " is due and could not go on: "
                                        + e.getMessage() + ". Each pass tries again.",
                                status.cluster(),
                                jobs.now()));
            }
            send();
        }
    }

    /** People have to hear of a token that cannot be restored yet. */
    private void restore(InterruptedTrials interrupted, Rotation rotation) {
        try {
            interrupted.restore(rotation);
        } catch (KeyturnException e) {
            jobs.tellOnce(
                    "unrestored " + rotation.leadId(),
                    Notification.of(
                            Notification.Event.DAMAGE,
                            "On " + rotation.cluster() + ", the trial of rotation " + rotation.leadId()
                                    + " was interrupted, and its token is still deleted: " + e.getMessage()
                                    + ". Each pass tries again.",
                            rotation.cluster(),
                            jobs.now()));
            throw e;
        }
    }

    private void attempt(String source, Runnable part) {
        try {
            if (!cancellation.isCancelled()) {
                part.run();
            }
        } catch (KeyturnException e) {
            unchecked.add(new NotChecked(source, e.getMessage()));
        }
    }

    private boolean covers(String cluster) {
        return only == null || only.equals(cluster);
    }
}
