package dev.keyturn.schedule;

import dev.keyturn.base.Blocker;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.Json;
import dev.keyturn.base.NotChecked;
import dev.keyturn.procedure.model.Pause;
import dev.keyturn.procedure.model.Plan;
import dev.keyturn.procedure.model.State;
import dev.keyturn.procedure.model.Status;
import dev.keyturn.schedule.saved.Schedule;
import dev.keyturn.schedule.saved.Schedule.Standing;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one pass did, and what it found.
 *
 * @param unchecked what it could not look at, and the channels that failed
 */
public record PassResult(List<Line> lines, List<Aftercare.Finding> damage, List<NotChecked> unchecked, boolean busy) {
    static final PassResult BUSY = new PassResult(List.of(), List.of(), List.of(), true);

    /**
     * One thing that came of it.
     *
     * @param schedule null for a rotation that a person began
     * @param plan null unless the pass was only planned
     */
    public record Line(
            @Nullable String schedule,
            String cluster,
            Standing standing,
            String message,
            @Nullable String rotation,
            List<Blocker> blockers,
            @Nullable Plan plan) {
        static Line of(@Nullable String schedule, Status status) {
            Pause pause = status.pause();
            Standing standing = status.isFinished()
                    ? Standing.DONE
                    : status.state() == State.WAITING
                            ? Standing.WAITING
                            : pause != null && pause.code() == ErrorCode.OUTSIDE_HOURS
                                    ? Standing.POSTPONED
                                    : Standing.PAUSED;
            return new Line(
                    schedule,
                    status.cluster(),
                    standing,
                    status.name() + " is " + status.standing(false) + (pause == null ? "" : ": " + pause.message()),
                    status.id(),
                    List.of(),
                    null);
        }

        static Line of(Schedule schedule, Standing standing, String message) {
            return new Line(schedule.name(), schedule.cluster(), standing, message, null, List.of(), null);
        }

        Json json() {
            return new Json()
                    .put("schedule", schedule)
                    .put("cluster", cluster)
                    .put("state", standing.word())
                    .put("message", message)
                    .put("rotation", rotation)
                    .put("blockers", blockers.stream().map(Blocker::json).toList())
                    .put("plan", plan == null ? null : plan.json(List.of()));
        }
    }

    public boolean needsAttention() {
        return !damage.isEmpty()
                || !unchecked.isEmpty()
                || lines.stream().anyMatch(line -> line.standing.needsAttention());
    }

    public Json json() {
        return new Json()
                .put("busy", busy)
                .put("jobs", lines.stream().map(Line::json).toList())
                .put("damage", damage.stream().map(Aftercare.Finding::json).toList())
                .errors(unchecked);
    }
}
