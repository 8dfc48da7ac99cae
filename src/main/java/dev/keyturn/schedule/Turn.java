package dev.keyturn.schedule;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.keyturn.activity.CommandLines;
import dev.keyturn.base.BlockedException;
import dev.keyturn.base.Blocker;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.cluster.saved.NodePattern;
import dev.keyturn.notify.Notification;
import dev.keyturn.procedure.model.Status;
import dev.keyturn.schedule.saved.Hours;
import dev.keyturn.schedule.saved.Schedule;
import dev.keyturn.schedule.saved.Schedule.Standing;
import dev.keyturn.schedule.saved.Schedule.Tracked;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One schedule's part of a pass. It accepts no blocker, and leaves a reason with each secret that is due and stays. */
final class Turn {
    private final Pass pass;
    private final Jobs jobs;
    private final Schedule schedule;
    private final Hours hours;
    private final Work work;
    private final List<PassResult.Line> earlier;
    private final List<PassResult.Line> lines = new ArrayList<>();
    private final Map<String, Tracked> secrets = new LinkedHashMap<>();
    private String surveyed;

    /** The earlier lines are about its unfinished procedures. */
    Turn(Pass pass, Schedule schedule, List<PassResult.Line> earlier) {
        this.pass = pass;
        this.jobs = pass.jobs;
        this.schedule = schedule;
        this.earlier = earlier;
        this.hours = schedule.duty().hours();
        this.surveyed = schedule.last() == null ? "" : schedule.last().surveyed();
        this.work = Work.of(jobs, schedule.cluster(), schedule.duty());
    }

    List<PassResult.Line> take() {
        History history = history();
        track(work.recall(schedule, history));
        try {
            track(work.verify(List.copyOf(secrets.values()), history));
            discover(history);
            act(history);
        } catch (KeyturnException e) {
            pass.cancellation.check();
            lines.add(PassResult.Line.of(schedule, Standing.FAILED, e.messageAndHint()));
            hinder(due(), "the last pass failed: " + e.getMessage());
            tellFailure(e);
        }
        track(work.recall(schedule.with(List.copyOf(secrets.values()), null), history()));
        if (lines.isEmpty() && earlier.isEmpty()) {
            lines.add(PassResult.Line.of(
                    schedule,
                    Standing.NOT_DUE,
                    schedule.with(List.copyOf(secrets.values()), null)
                            .due()
                            .map(time -> "it is due at " + PlainText.time(time))
                            .orElse("its tokens are being replaced")));
        }
        if (!pass.planOnly) {
            tellOverdue();
            save();
        }
        return lines;
    }

    private void act(History history) {
        // This comes first, since a secret that is replaced late has been overdue all the same.
        tellOverdue();
        List<Status> unfinished = unfinished();
        List<Tracked> due = due().stream()
                .filter(secret -> unfinished.stream().noneMatch(each -> work.concerns(each, secret)))
                .toList();
        unfinished.stream()
                .filter(each -> earlier.stream().noneMatch(line -> each.id().equals(line.rotation()))
                        && due().stream().anyMatch(secret -> work.concerns(each, secret)))
                .forEach(each -> lines.add(
                        jobs.procedures().isDriven(each)
                                ? PassResult.Line.of(schedule, Standing.POSTPONED, each.name() + " is running")
                                : PassResult.Line.of(schedule.name(), each)));
        if (due.isEmpty()) {
            return;
        }
        Optional<Status> running = pass.runningOn(schedule.cluster());
        if (!hours.isOpenAt(jobs.now()) || running.isPresent()) {
            postpone(
                    due,
                    running.map(other -> "it waits for " + other.name() + ", which is running")
                            .orElseGet(() -> "its hours begin at " + PlainText.time(hours.nextOpening(jobs.now()))));
            return;
        }
        pass.listener.doing("Planning for the schedule '" + schedule.name() + "'");
        Work.Proposal proposal = work.propose(schedule.with(List.copyOf(secrets.values()), null), due, history);
        proposal.held().forEach(this::hold);
        tellBlocked(proposal.held());
        for (Work.Ready ready : proposal.ready()) {
            pass.cancellation.check();
            start(ready);
        }
    }

    private void start(Work.Ready ready) {
        hinder(ready.secrets(), "");
        // After a grace period, the trial has hours of its own.
        if (!hours.haveRoom(jobs.now(), schedule.duty().grace() == null ? ready.trialLength() : Duration.ZERO)) {
            postpone(ready.secrets(), "its trial would not end within these hours");
        } else if (pass.planOnly) {
            lines.add(new PassResult.Line(
                    schedule.name(),
                    schedule.cluster(),
                    Standing.PLANNED,
                    "it would replace " + titles(ready.secrets()) + ": "
                            + ready.plan().summary(),
                    null,
                    List.of(),
                    ready.plan()));
        } else {
            if (schedule.duty().kind().isOfTokens()) {
                pass.aftercare.learn(schedule.cluster());
            }
            try {
                lines.add(PassResult.Line.of(
                        schedule.name(),
                        jobs.procedures().start(ready.plan(), pass.under(schedule), pass.listener, pass.cancellation)));
            } catch (BlockedException e) {
                Work.Held held = new Work.Held(ready.secrets(), e.blockers());
                hold(held);
                tellBlocked(List.of(held));
            }
            pass.send();
        }
    }

    private void hold(Work.Held held) {
        String why = PlainText.few(held.blockers(), Blocker::message);
        hinder(held.secrets(), "it is blocked: " + why);
        lines.add(new PassResult.Line(
                schedule.name(),
                schedule.cluster(),
                Standing.BLOCKED,
                titles(held.secrets()) + ": " + why,
                null,
                held.blockers(),
                null));
    }

    private void postpone(List<Tracked> some, String why) {
        // What blocked it in its last hours is still the better reason.
        hinder(some.stream().filter(each -> each.obstacle().isEmpty()).toList(), why);
        lines.add(PassResult.Line.of(schedule, Standing.POSTPONED, titles(some) + " is due, and " + why));
    }

    /** Tells once of each secret and each kind of blocker, and in one notification of those that are blocked alike. */
    private void tellBlocked(List<Work.Held> held) {
        Map<ErrorCode, Map<Tracked, Blocker>> alike = new TreeMap<>();
        held.stream()
                .filter(any -> !pass.planOnly)
                .forEach(each -> each.blockers()
                        .forEach(blocker -> each.secrets()
                                .forEach(secret -> alike.computeIfAbsent(blocker.code(), any -> new LinkedHashMap<>())
                                        .putIfAbsent(secret, blocker))));
        alike.forEach((code, blocked) -> jobs.tellOnce(
                blocked.keySet(), secret -> "blocked " + key(secret) + " " + code + " " + schedule.approved(), news -> {
                    Blocker first = requireNonNull(blocked.get(news.get(0)));
                    return about(
                            news,
                            Notification.Event.BLOCKED,
                            "The schedule '" + schedule.name() + "' on " + schedule.cluster() + " cannot replace "
                                    + titles(news) + ": " + first.message() + " [" + code + "]."
                                    + (first.remedy().isEmpty() ? "" : " Remedy: " + first.remedy() + "."));
                }));
    }

    private void tellOverdue() {
        List<Status> unfinished = unfinished();
        Instant now = jobs.now();
        secrets.values().stream()
                .filter(secret -> !pass.planOnly && !schedule.overdueAt(secret).isAfter(jobs.now()))
                .collect(Collectors.groupingBy(
                        secret -> obstacleOf(secret, unfinished, now), LinkedHashMap::new, Collectors.toList()))
                .forEach((why, late) -> jobs.tellOnce(
                        late,
                        secret -> "overdue " + key(secret),
                        news -> about(
                                news,
                                Notification.Event.OVERDUE,
                                "On " + schedule.cluster() + ", the schedule '" + schedule.name() + "' is late with "
                                        + titles(news) + ", because " + why + ".")));
    }

    private String obstacleOf(Tracked secret, List<Status> unfinished, Instant now) {
        Optional<Status> open =
                unfinished.stream().filter(each -> work.concerns(each, secret)).findFirst();
        if (open.isPresent()) {
            return PassResult.Line.of(schedule.name(), open.get()).message();
        }
        Instant last =
                schedule.last() == null ? schedule.approved() : schedule.last().time();
        String gap = "no pass ran from " + PlainText.time(last) + " to " + PlainText.time(now);
        boolean missed = last.plus(Duration.ofDays(1)).isBefore(now);
        return secret.obstacle().isEmpty() ? gap : secret.obstacle() + (missed ? "; and " + gap : "");
    }

    private Notification about(List<Tracked> some, Notification.Event event, String text) {
        List<String> accessors = schedule.duty().kind().isOfTokens()
                ? some.stream().map(Tracked::id).toList()
                : List.of();
        return new Notification(
                event,
                CommandLines.shortened(
                        text,
                        schedule.seen().values().stream().flatMap(Set::stream).collect(toSet())),
                schedule.cluster(),
                jobs.now(),
                null,
                accessors.size() == 1 ? accessors.get(0) : null,
                null,
                accessors);
    }

    /** A person may have changed or removed the schedule meanwhile, and that stands. */
    private void save() {
        PassResult.Line worst = Stream.concat(earlier.stream(), lines.stream())
                .max(Comparator.comparing(PassResult.Line::standing))
                .orElseThrow();
        Schedule next = schedule.with(
                List.copyOf(secrets.values()),
                new Schedule.LastPass(
                        jobs.now(),
                        worst.standing(),
                        worst.message(),
                        worst.standing() == Standing.FAILED ? lastWorked() : jobs.now(),
                        surveyed));
        jobs.preferences()
                .update(draft -> draft.find(Schedule.TABLE, schedule.name())
                        .filter(stored -> stored.approved().equals(schedule.approved()))
                        .ifPresent(any -> draft.put(Schedule.TABLE, schedule.name(), next)));
    }

    private List<Tracked> due() {
        return secrets.values().stream()
                .filter(secret -> !schedule.dueAt(secret).isAfter(jobs.now()))
                .toList();
    }

    private List<Status> unfinished() {
        return jobs.procedures().unfinished().stream()
                .filter(each -> each.cluster().equals(schedule.cluster()))
                .toList();
    }

    private void track(List<Tracked> now) {
        secrets.clear();
        now.forEach(secret -> secrets.put(secret.id(), secret));
    }

    private void hinder(List<Tracked> some, String why) {
        some.forEach(secret -> secrets.put(secret.id(), secret.hinderedBy(why)));
    }

    private History history() {
        return new History(jobs.preferences(), schedule.cluster(), jobs.now());
    }

    private String key(Tracked secret) {
        return schedule.cluster() + " " + secret.id()
                + (schedule.duty().kind().isOfTokens() ? "" : " " + secret.born());
    }

    private String titles(List<Tracked> some) {
        return PlainText.few(
                some,
                secret -> schedule.duty().kind().isOfTokens()
                        ? "'" + PlainText.shorten(secret.title(), 60) + "'"
                        : secret.title());
    }

    /** An agent that has joined, or has been rebuilt, brings a token of its own. While a rotation is unfinished, an agent may seem to have two. */
    private void discover(History history) {
        String present = work.fingerprint();
        if (!present.isEmpty() && !present.equals(surveyed) && unfinished().isEmpty()) {
            work.survey(history).secrets().forEach(found -> secrets.putIfAbsent(found.id(), found));
            if (secrets.isEmpty()) {
                throw new KeyturnException(
                        ErrorCode.AGENT_TOKEN_UNKNOWN,
                        "no token is known for " + PlainText.few(schedule.duty().agents(), NodePattern::text),
                        "'keyturn token rotate --agents NODES --plan' says why");
            }
            surveyed = present;
        }
    }

    /** One failure with nothing due may be a laptop's lost network. A second in a row is told of, once until a pass has worked. */
    private void tellFailure(KeyturnException failure) {
        Schedule.LastPass last = schedule.last();
        if (!pass.planOnly && (!due().isEmpty() || (last != null && last.standing() == Standing.FAILED))) {
            jobs.tellOnce(
                    "failed " + schedule.name() + " " + lastWorked(),
                    about(
                            due(),
                            Notification.Event.BLOCKED,
                            "The schedule '" + schedule.name() + "' on " + schedule.cluster() + " is failing: "
                                    + failure.messageAndHint() + " [" + failure.code() + "]. Each pass tries again."));
        }
    }

    private Instant lastWorked() {
        return schedule.last() == null ? schedule.approved() : schedule.last().worked();
    }
}
