package dev.keyturn.cli.procedure;

import dev.keyturn.base.Blocker;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.common.Subcommand;
import dev.keyturn.cli.common.Terminal;
import dev.keyturn.procedure.model.Plan;
import java.util.List;
import java.util.function.Consumer;

/** Prints a plan of any kind, in words or as JSON. */
public final class PlanOutput {
    private PlanOutput() {}

    public static void describe(Plan plan, Consumer<String> line) {
        plan.heading().forEach(line);
        if (!plan.heading().isEmpty() && !plan.steps().isEmpty()) {
            line.accept("  " + plan.summary() + ".");
        }
        int width = plan.steps().stream()
                .mapToInt(step -> step.phase().length() + 2)
                .reduce(9, Math::max);
        String last = "";
        for (Plan.Step step : plan.steps()) {
            String label = step.phase().equals(last) ? "" : step.phase();
            line.accept("  " + label + " ".repeat(width - label.length()) + step.text());
            last = step.phase();
        }
        plan.warnings().forEach(warning -> line.accept("  warning  " + warning));
        List<Blocker> open = plan.openBlockers();
        plan.blockers().stream()
                .filter(blocker -> !open.contains(blocker))
                .forEach(blocker -> line.accept("  accepted " + blocker.message() + ". "
                        + blocker.code().consequence()));
        plan.leftAlone().forEach(each -> line.accept("  skipped  " + each));
    }

    /** Ends a command that stops at the plan, and returns its exit status. */
    static int conclude(CommandContext cli, boolean json, Plan plan, List<Blocker> blockers) {
        complain(cli.terminal, blockers);
        if (json) {
            plan.json(blockers).printTo(cli.terminal);
        }
        int checked = Subcommand.mentionUnchecked(cli, plan.notChecked());
        boolean allSkipped = !plan.hasWork() && !plan.leftAlone().isEmpty();
        return blockers.isEmpty() && !allSkipped ? checked : CommandContext.ATTENTION;
    }

    public static void complain(Terminal terminal, List<Blocker> blockers) {
        for (Blocker blocker : blockers) {
            terminal.complain(blocker.message() + " [" + blocker.code().word() + "]", blocker.remedy());
            if (blocker.code().canBeAccepted()) {
                terminal.tell("  or:   --accept " + blocker.code().word() + ". "
                        + blocker.code().consequence());
            }
        }
        blockers.stream()
                .map(Blocker::code)
                .distinct()
                .forEach(code -> terminal.tell("  more: keyturn explain " + code.word()));
    }
}
