package dev.keyturn.procedure.model;

import static java.util.Objects.requireNonNullElse;

import dev.keyturn.base.Json;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Result;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A procedure as it stands, with the actions that are open now. It is immutable, and both front ends draw it. */
public interface Status {
    Journal<?> journal();

    /** One place that the procedure changes, with what can be done about that place alone. */
    record Row(String name, Result result, String detail, List<OpenAction> actions) {}

    /** Names something that is replaced, or its replacement. Only a terminal has room for the noun and the detail. */
    record Fact(String label, String noun, String value, String detail) {}

    /** So many of its parts are through, with the words for that. */
    record Tally(int through, int all, String words) {}

    /** A headline, and the sentence under it. */
    record Outcome(String headline, String text) {}

    /** How a procedure is labelled in a list. */
    enum Badge {
        RUNNING,
        ISSUING,
        DELIVERING,
        TRIAL,
        ROLLING_BACK,
        WAITING,
        PAUSED,
        INTERRUPTED,
        DONE,
        PARTLY,
        ROLLED_BACK,
        REVOKED,
        REPLACED
    }

    default String id() {
        return journal().id();
    }

    default String cluster() {
        return journal().cluster();
    }

    default Instant started() {
        return journal().started();
    }

    default String title() {
        return journal().title();
    }

    /** Names it inside a sentence. */
    default String name() {
        return "rotation " + id() + " (" + title() + ")";
    }

    default boolean isFinished() {
        return journal().isFinished();
    }

    default @Nullable Pause pause() {
        return journal().pause();
    }

    default State state() {
        return State.of(isFinished(), pause() != null, journal().reverse());
    }

    /** Returns its kind as JSON gives it, such as "renewal". */
    default String kind() {
        return requireNonNullElse(json(false).text("kind"), "procedure");
    }

    /** Returns the state in words for a terminal. */
    default String standing(boolean driven) {
        if (state() == State.PAUSED) {
            return journal().reverse() ? "paused (rolling back)" : "paused";
        }
        if (state() == State.WAITING) {
            return "waiting "
                    + due().map(time -> "until " + PlainText.time(time)).orElse("for approval");
        }
        return state().word() + (isFinished() || driven ? "" : " (interrupted)");
    }

    default Badge badge(boolean driven) {
        if (state() == State.DONE && !isFullyChecked()) {
            return Badge.PARTLY;
        }
        return isFinished() || driven || pause() != null || state() == State.WAITING
                ? Badge.valueOf(state().name())
                : Badge.INTERRUPTED;
    }

    /** Returns whether a token is deleted that holders may still need. */
    default boolean isExposed() {
        return false;
    }

    /** Returns whether nothing is left unchecked. Only then is a result green. */
    default boolean isFullyChecked() {
        return notChecked().isEmpty();
    }

    default List<String> phases() {
        return List.of();
    }

    /** Returns the index of the present phase. It is past the last one at the end. */
    default int phase() {
        return 0;
    }

    default List<Fact> facts() {
        return List.of();
    }

    default List<Row> rows() {
        return List.of();
    }

    /** Names what the rows are. */
    default String rowKind() {
        return "holder";
    }

    /** Returns what to say in place of the rows, if there are none. */
    default String withoutRows() {
        return "";
    }

    /** Returns the procedures that this one is made of, in their order. */
    default List<Status> members() {
        return List.of();
    }

    default boolean isMember() {
        return !journal().leadId().equals(id());
    }

    /** Returns the member that made it pause. */
    default Optional<Status> pausedMember() {
        return Optional.empty();
    }

    /** Returns how far it has come, where that is a matter of counting. */
    default Optional<Tally> tally() {
        return Optional.empty();
    }

    /** Returns the wave of a member, counted from 1. */
    default int waveOf(Status member) {
        return 1;
    }

    /** Returns the same with these newer statuses, by ID, in place of its own and its members'. */
    default Status updated(Map<String, Status> newer) {
        return newer.getOrDefault(id(), this);
    }

    default List<String> notes() {
        return List.of();
    }

    default List<String> warnings() {
        return List.of();
    }

    default List<NotChecked> notChecked() {
        return List.of();
    }

    /** Returns what was not checked by the administrator's own choice. Scripts get it as warnings, not as errors. */
    default List<NotChecked> waived() {
        return List.of();
    }

    /** Returns one sentence for each reason among what was waived. */
    default List<String> waivedInWords() {
        return NotChecked.grouped(waived()).stream()
                .map(gap -> "Not checked: " + gap.source() + ": " + gap.message() + ".")
                .toList();
    }

    /** Returns all that was not checked, by choice or not. */
    default List<NotChecked> gaps() {
        return Stream.concat(notChecked().stream(), waived().stream()).toList();
    }

    /** Returns what Keyturn can do about the things that are left at its end. */
    default List<Remedy> followUps() {
        return List.of();
    }
    /** Returns what a terminal adds to the result. */
    default List<String> advice(Instant now) {
        return List.of();
    }

    /** Returns when a procedure that is waiting may go on. It is empty for one that waits for approval. */
    default Optional<Instant> due() {
        return Optional.empty();
    }
    /** Returns until when one that is done can be undone. */
    default Optional<Instant> rollbackUntil() {
        return Optional.empty();
    }

    /** Says how it has ended. */
    default Outcome outcome() {
        return new Outcome(journal().reverse() ? "Rolled back." : "Done.", "");
    }

    /** Says what it means that nobody is at work on it, and it has not paused. */
    default Outcome interruption() {
        return new Outcome("Keyturn stopped in the middle of this rotation.", "It goes on from where it stopped.");
    }

    /** Returns what can be done while nobody is at work on it, with the remedies in the order in which to try them. */
    default List<OpenAction> actions(Instant now) {
        List<OpenAction> actions = new ArrayList<>();
        if (!isFinished()) {
            actions.add(OpenAction.resume(id()).ranked(OpenAction.Rank.PRIMARY));
        }
        if (canBeRolledBack(now)) {
            actions.add(OpenAction.rollBack(id()));
        }
        return actions;
    }

    default boolean canBeRolledBack(Instant now) {
        return !journal().reverse()
                && (!isFinished() || rollbackUntil().filter(now::isBefore).isPresent());
    }

    default OpenAction.Question rollbackQuestion() {
        return new OpenAction.Question(
                "Roll back on " + cluster() + "?", "Its steps are undone, the last first.", "Roll back");
    }

    default OpenAction.Question forgetQuestion() {
        return new OpenAction.Question(
                "Forget this rotation?", "It can then be neither resumed nor rolled back.", "Forget");
    }

    /** Throws if the administrator has brought something that this procedure has no use for. */
    default void requireFitting(Resumption resumption) {
        resumption.requireNothingForTokens();
        resumption.requireNothingForNodes();
        resumption.requireOverrulesOnly(null, id());
    }

    /** Returns whether a resume would do anything. Throws if what it brings does not fit. */
    default boolean hasWorkFor(Resumption resumption) {
        requireFitting(resumption);
        return !isFinished();
    }

    /** Adds the keys that only this kind of procedure has. */
    default void describe(Json json, boolean driven) {}

    default Json json(boolean driven) {
        Pause pause = pause();
        Json json = new Json()
                .put("id", id())
                .put("state", state().word())
                .put("cluster", cluster())
                .put("description", title())
                .put("blockers", List.of())
                .put("pause", pause == null ? null : pause.json())
                .put("reverse", journal().reverse())
                .put("driven", driven)
                .put("started", started())
                .put("due", due().orElse(null))
                .put("rollbackUntil", rollbackUntil().orElse(null))
                .put("notes", notes())
                .put(
                        "warnings",
                        Stream.concat(warnings().stream(), waivedInWords().stream())
                                .toList())
                .errors(notChecked());
        describe(json, driven);
        return json;
    }
}
