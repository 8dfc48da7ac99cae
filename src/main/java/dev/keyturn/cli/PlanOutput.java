package dev.keyturn.cli;

import dev.keyturn.procedure.Blocker;
import dev.keyturn.rotation.Plan;
import dev.keyturn.rotation.ResumePlan;
import dev.keyturn.rotation.Rotation;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;

/** A plan, in words and as JSON. */
final class PlanOutput {
    private PlanOutput() {}

    static void describe(Plan plan, Consumer<String> line) {
        String description = plan.old().token().description();
        line.accept("Plan for " + plan.old().accessor() + (description.isEmpty() ? "" : " (" + description + ")")
                + " on " + plan.cluster());
        describe(plan.steps(), plan.warnings(), plan.blockers(), plan.openBlockers(), line);
    }

    static void describe(ResumePlan plan, Consumer<String> line) {
        describe(plan.steps(), plan.warnings(), plan.blockers(), plan.openBlockers(), line);
    }

    static void describe(
            List<Plan.Step> steps,
            List<String> warnings,
            List<Blocker> blockers,
            List<Blocker> open,
            Consumer<String> line) {
        Rotation.Phase last = null;
        for (Plan.Step step : steps) {
            line.accept(String.format("  %-9s%s", step.phase() == last ? "" : word(step.phase()), step.text()));
            last = step.phase();
        }
        warnings.forEach(warning -> line.accept("  warning  " + warning));
        blockers.stream()
                .filter(blocker -> !open.contains(blocker))
                .forEach(blocker -> line.accept("  accepted " + blocker.message() + ". "
                        + blocker.code().consequence()));
    }

    /** Ends a command that stops at the plan. */
    static int conclude(Cli cli, boolean json, Plan plan, List<Blocker> blockers) {
        complain(cli.terminal, blockers);
        if (json) {
            json(plan, blockers).printTo(cli.terminal);
        }
        return blockers.isEmpty() ? Cli.DONE : Cli.ATTENTION;
    }

    static Json json(Plan plan, List<Blocker> blockers) {
        return new Json()
                .put("id", null)
                .put("kind", "token")
                .put("state", blockers.isEmpty() ? "planned" : "blocked")
                .put("cluster", plan.cluster())
                .put("description", plan.old().token().description())
                .put("oldAccessor", plan.old().accessor())
                .put("newAccessor", null)
                .put(
                        "holders",
                        plan.deliveries().stream().map(RotationOutput::json).toList())
                .put("blockers", json(blockers))
                .put("steps", steps(plan.steps()))
                .put("warnings", plan.warnings())
                .put("command", plan.asCommand())
                .errors(List.of());
    }

    static List<Json> steps(List<Plan.Step> steps) {
        return steps.stream()
                .map(step -> new Json().put("phase", word(step.phase())).put("text", step.text()))
                .toList();
    }

    static void complain(Terminal terminal, List<Blocker> blockers) {
        for (Blocker blocker : blockers) {
            terminal.complain(blocker.message() + " [" + blocker.code().word() + "]", blocker.remedy());
            if (blocker.code().canBeAccepted()) {
                terminal.tell("  or:   --accept " + blocker.code().word() + ". "
                        + blocker.code().consequence());
            }
        }
    }

    static List<Json> json(List<Blocker> blockers) {
        return blockers.stream()
                .map(blocker -> new Json()
                        .put("code", blocker.code().word())
                        .put("message", blocker.message())
                        .put("remedy", blocker.remedy())
                        .put("acceptable", blocker.code().canBeAccepted()))
                .toList();
    }

    static String word(Rotation.Phase phase) {
        return phase.name().toLowerCase(Locale.ROOT);
    }
}
