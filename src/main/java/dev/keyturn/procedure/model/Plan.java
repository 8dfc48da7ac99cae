package dev.keyturn.procedure.model;

import dev.keyturn.base.Blocker;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.Json;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.PlainText;
import java.util.List;
import java.util.Set;

/** What a procedure would change, and what stands in its way. Making one changes nothing. Both front ends draw it. */
public interface Plan {
    /** One change in words, under the name of its phase or its node. */
    record Step(String phase, String text) {}

    List<Step> steps();

    List<Blocker> blockers();

    Set<ErrorCode> accepted();

    /** Returns the same plan with exactly these blockers accepted. */
    Plan accepting(Set<ErrorCode> codes);

    /** Returns the command that carries it out, for a POSIX shell. */
    String asCommand();

    /** Returns the lines that come before the steps on a terminal. */
    List<String> heading();

    /** Returns its size in a few words, such as "4 nodes, 2 restarts, about 12 minutes". */
    default String summary() {
        return PlainText.count(steps().size(), "step");
    }

    default List<String> warnings() {
        return List.of();
    }

    default List<NotChecked> notChecked() {
        return List.of();
    }

    /** Returns a sentence for each thing that it passes over. */
    default List<String> leftAlone() {
        return List.of();
    }

    default boolean hasWork() {
        return true;
    }

    /** Returns the blockers that have not been accepted, or cannot be. */
    default List<Blocker> openBlockers() {
        return Blocker.open(blockers(), accepted());
    }

    default boolean canStart() {
        return hasWork() && openBlockers().isEmpty();
    }

    /** Adds the keys that only this kind of plan has. */
    default void describe(Json json) {}

    /** Returns it for scripts, with the blockers that stopped it. */
    default Json json(List<Blocker> stoppedBy) {
        Json json = new Json().put("id", null).put("state", stoppedBy.isEmpty() ? "planned" : "blocked");
        describe(json);
        return json.put("blockers", stoppedBy.stream().map(Blocker::json).toList())
                .put("steps", stepsJson())
                .put("warnings", warnings())
                .put("command", asCommand())
                .errors(notChecked());
    }

    default List<Json> stepsJson() {
        return steps().stream()
                .map(step -> new Json().put("phase", step.phase()).put("text", step.text()))
                .toList();
    }
}
