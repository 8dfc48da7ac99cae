package dev.keyturn.schedule;

import static java.util.stream.Collectors.toSet;

import dev.keyturn.app.clusters.Clusters;
import dev.keyturn.base.BadInputException;
import dev.keyturn.base.BlockedException;
import dev.keyturn.base.Cancellation;
import dev.keyturn.base.Durations;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.notify.Channel;
import dev.keyturn.procedure.model.Plan;
import dev.keyturn.procedure.model.ProgressListener;
import dev.keyturn.procedure.model.State;
import dev.keyturn.schedule.saved.Duty;
import dev.keyturn.schedule.saved.Schedule;
import dev.keyturn.store.Author;
import dev.keyturn.token.inventory.ListedToken;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Adds, approves and removes schedules, and runs their passes. */
public record Schedules(Jobs jobs) {
    /** The timer, the window and a watch leave this long between two passes. */
    public static final Duration BETWEEN_PASSES = Duration.ofMinutes(15);

    /** A schedule that has yet to be saved, with the plan that it would make today. */
    public static final class Draft {
        public final Schedule schedule;
        public final Plan plan;
        private final Map<String, Set<String>> remembered;

        private Draft(Schedule schedule, Plan plan, Map<String, Set<String>> remembered) {
            this.schedule = schedule;
            this.plan = plan;
            this.remembered = remembered;
        }

        /** Returns the places that were only found, and that a person has to vouch for. */
        public List<String> found() {
            return schedule.seen().entrySet().stream()
                    .flatMap(each -> each.getValue().stream()
                            .filter(place -> !remembered
                                    .getOrDefault(each.getKey(), Set.of())
                                    .contains(place)))
                    .distinct()
                    .toList();
        }
    }

    public List<Schedule> all() {
        return Schedule.all(jobs.preferences());
    }

    public List<Aftercare.Finding> damage() {
        return Aftercare.open(jobs);
    }

    public Schedule choose(String name) {
        return jobs.preferences()
                .find(Schedule.TABLE, name.strip())
                .orElseThrow(() -> new BadInputException(
                        "there is no schedule '" + PlainText.hideSecrets(name) + "'",
                        "'keyturn schedule list' shows them"));
    }

    /** Searches for the holders, and changes nothing. */
    public Draft draft(String name, String cluster, Duty duty, String ticket) {
        String checked = PlainText.requireName(name, "schedule");
        Optional<Schedule> before = jobs.preferences().find(Schedule.TABLE, checked);
        before.filter(other -> !other.cluster().equals(cluster)).ifPresent(other -> {
            throw new KeyturnException(
                    ErrorCode.NAME_TAKEN,
                    "the cluster " + other.cluster() + " has a schedule '" + checked + "'",
                    "choose another name");
        });
        Instant now = jobs.now();
        Work.Survey survey = Work.of(jobs, cluster, duty).survey(new History(jobs.preferences(), cluster, now));
        if (survey.secrets().isEmpty()
                || (duty.kind() == Duty.Kind.TOKENS
                        && survey.secrets().size() < survey.places().size())) {
            throw new BlockedException(survey.plan().blockers());
        }
        if (!duty.hours().everHaveRoom(now, survey.trialLength())) {
            throw new BadInputException(
                    "a trial takes about " + Durations.roughly(survey.trialLength()) + ", which does not fit into "
                            + duty.hours(),
                    "give the schedule longer hours");
        }
        Duty resolved = duty.kind() == Duty.Kind.TOKENS
                ? duty.ofTokens(
                        survey.secrets().stream().map(Schedule.Tracked::id).toList())
                : duty;
        return new Draft(
                new Schedule(
                        checked,
                        cluster,
                        resolved,
                        Author.requireTicket(ticket),
                        before.map(Schedule::created).orElse(now),
                        now,
                        survey.places(),
                        survey.secrets(),
                        null),
                survey.plan(),
                survey.remembered());
    }

    /** Does the same for a saved schedule, as its secrets are now. It drops the tokens that are gone, but not while one may only be on trial. */
    public Draft review(String name) {
        Schedule saved = choose(name);
        Duty duty = saved.duty();
        History history = new History(jobs.preferences(), saved.cluster(), jobs.now());
        if (duty.kind() != Duty.Kind.TOKENS) {
            return draft(saved.name(), saved.cluster(), duty, saved.ticket());
        }
        Set<String> existing = jobs.tokens().list(saved.cluster()).all().stream()
                .map(ListedToken::accessor)
                .collect(toSet());
        List<String> tokens = saved.secrets().stream()
                .map(each -> history.follow(each).id())
                .filter(existing::contains)
                .toList();
        if (tokens.isEmpty()
                || jobs.rotations().records().unfinished().stream()
                        .anyMatch(each -> each.cluster().equals(saved.cluster())
                                && !existing.contains(each.old().accessor()))) {
            Clusters.requireSettled(jobs.preferences(), saved.cluster());
            throw new KeyturnException(
                    ErrorCode.UNKNOWN_TOKEN,
                    "none of the schedule's tokens exists any more",
                    "remove it, or add it again with other tokens");
        }
        return draft(saved.name(), saved.cluster(), duty.ofTokens(tokens), saved.ticket());
    }

    /**
     * Saves it in place of any with its name.
     *
     * @param seen a person has seen the places that were found. Otherwise those block until one has
     */
    public Schedule save(Draft made, boolean seen) {
        Schedule schedule = seen ? made.schedule : made.schedule.seeing(made.remembered);
        jobs.preferences().update(draft -> {
            Clusters.choose(draft, schedule.cluster());
            draft.put(Schedule.TABLE, schedule.name(), schedule);
            jobs.wiring()
                    .log(
                            draft,
                            schedule.cluster(),
                            "schedule-saved",
                            "Had the schedule '" + schedule.name() + "' replace "
                                    + schedule.duty().subject() + " "
                                    + schedule.duty().pace()
                                    + (seen && !made.found().isEmpty()
                                            ? "; vouched for " + PlainText.few(made.found())
                                            : ""));
        });
        return schedule;
    }

    public void remove(String name) {
        Schedule schedule = choose(name);
        jobs.preferences().update(draft -> {
            draft.remove(Schedule.TABLE, schedule.name());
            jobs.wiring()
                    .log(
                            draft,
                            schedule.cluster(),
                            "schedule-removed",
                            "Removed the schedule '" + schedule.name() + "'");
        });
    }

    /** Says that the ghosts and refusals which were put down to a rotation are not its doing. */
    public void dismiss(String rotation) {
        Aftercare.dismiss(jobs, jobs.rotations().records().choose(rotation));
    }
    /** Makes one pass over a cluster or, given none, over all. */
    public PassResult run(
            @Nullable String cluster, boolean planOnly, ProgressListener listener, Cancellation cancellation) {
        return new Pass(jobs, cluster, planOnly, listener, cancellation).run();
    }

    /** Returns when the pass after one at that time is due: in the usual while, or when a grace period ends. It is empty if no pass has anything to do. */
    public Optional<Instant> nextPass(Instant last) {
        List<Instant> graces = jobs.procedures().unfinished().stream()
                .filter(each -> each.state() == State.WAITING)
                .flatMap(each -> each.due().stream())
                .toList();
        boolean wanted = !all().isEmpty()
                || !jobs.preferences().all(Channel.TABLE).isEmpty()
                || graces.stream().anyMatch(due -> !due.isAfter(last));
        return Stream.concat(
                        graces.stream().filter(last::isBefore),
                        Stream.of(last.plus(BETWEEN_PASSES)).filter(any -> wanted))
                .min(Comparator.naturalOrder());
    }
}
