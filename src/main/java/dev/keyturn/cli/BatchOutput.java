package dev.keyturn.cli;

import static java.util.stream.Collectors.joining;

import dev.keyturn.base.PlainText;
import dev.keyturn.procedure.Blocker;
import dev.keyturn.rotation.Batch;
import dev.keyturn.rotation.BatchPlan;
import dev.keyturn.rotation.BatchStatus;
import dev.keyturn.rotation.Delivery;
import dev.keyturn.rotation.Rotation;
import dev.keyturn.workspace.Workspace;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A batch and its plan, in words and as JSON. */
final class BatchOutput {
    private BatchOutput() {}

    static void describe(BatchPlan plan, Consumer<String> line) {
        line.accept("Plan for " + PlainText.count(plan.plans().size(), "token") + " in "
                + PlainText.count(plan.waves().size(), "wave") + " on " + plan.cluster());
        if (plan.waves().isEmpty() && plan.blockers().isEmpty()) {
            line.accept("  There is nothing to rotate.");
        }
        for (int wave = 0; wave < plan.waves().size(); wave++) {
            line.accept("  wave " + (wave + 1) + (wave == 0 ? ", the canary" : ""));
            plan.waves()
                    .get(wave)
                    .forEach(each -> line.accept("    " + each.old().accessor() + " ("
                            + each.old().token().description() + ") to "
                            + (each.deliveries().isEmpty()
                                    ? "no holder"
                                    : each.deliveries().stream()
                                            .map(delivery -> delivery.holder().toString())
                                            .collect(joining(", ")))));
        }
        PlanOutput.describe(plan.steps(), plan.warnings(), plan.blockers(), plan.openBlockers(), line);
        plan.skipped()
                .forEach(each -> line.accept("  skipped  "
                        + (each.accessor() == null ? each.title() : each.accessor() + " (" + each.title() + ")") + ": "
                        + each.reason() + "."));
    }

    /** Ends a command that stops at the plan. One with no token in it has nothing left to do. */
    static int conclude(Cli cli, boolean json, BatchPlan plan, List<Blocker> blockers) {
        PlanOutput.complain(cli.terminal, blockers);
        String state = !blockers.isEmpty() ? "blocked" : "planned";
        if (json) {
            head(
                            null,
                            state,
                            plan.cluster(),
                            plan.plans().stream().flatMap(each -> each.deliveries().stream()),
                            plan.skipped())
                    .put("blockers", PlanOutput.json(blockers))
                    .put(
                            "rotations",
                            IntStream.range(0, plan.waves().size())
                                    .boxed()
                                    .flatMap(wave -> plan.waves().get(wave).stream()
                                            .map(each -> PlanOutput.json(each, each.openBlockers())
                                                    .put("wave", wave + 1)))
                                    .toList())
                    .put("warnings", plan.warnings())
                    .put("command", plan.request().asCommand(plan.cluster()))
                    .errors(List.of())
                    .printTo(cli.terminal);
        }
        return blockers.isEmpty() && !(plan.waves().isEmpty() && !plan.skipped().isEmpty()) ? Cli.DONE : Cli.ATTENTION;
    }

    /** Ends a command that drove a batch. */
    static int conclude(Cli cli, boolean json, Workspace workspace, BatchStatus batch) {
        show(cli, json, workspace, batch);
        return batch.isFinished() && batch.unchecked().isEmpty() ? Cli.DONE : Cli.ATTENTION;
    }

    static void show(Cli cli, boolean json, Workspace workspace, BatchStatus batch) {
        boolean driven = workspace.rotations().isDriven(batch);
        if (json) {
            json(batch, driven).printTo(cli.terminal);
        } else {
            cli.terminal.print(batch.title() + ", " + batch.id() + ", on "
                    + batch.batch().cluster() + ": " + standing(batch, driven));
            Table table = new Table("WAVE", "ROTATION", "STATE", "TOKEN", "HOLDERS");
            batch.members()
                    .forEach(each -> table.row(
                            Integer.toString(batch.waveOf(each)),
                            each.id(),
                            each.isWaiting() ? "waiting" : RotationOutput.standing(each, driven),
                            PlainText.shorten(each.title(), 40),
                            PlainText.few(each.deliveries().stream()
                                    .map(delivery ->
                                            PlainText.shorten(delivery.holder().toString(), 40) + " "
                                                    + delivery.result().word())
                                    .toList())));
            table.printTo(cli.terminal, "");
            warnings(batch).forEach(warning -> cli.terminal.print("Warning: " + warning));
        }
        Subcommand.mentionUnchecked(cli, batch.unchecked());
        batch.paused().ifPresent(member -> RotationOutput.explainPause(cli.terminal, member, batch.id()));
    }

    static String standing(BatchStatus batch, boolean driven) {
        if (batch.isFinished() && batch.arrived() < batch.members().size()) {
            return batch.state() + " (" + batch.arrived() + " of "
                    + batch.members().size() + ")";
        }
        return batch.state() + (batch.isFinished() || driven || batch.paused().isPresent() ? "" : " (interrupted)");
    }

    static Json json(BatchStatus batch, boolean driven) {
        return head(
                        batch.id(),
                        batch.state(),
                        batch.batch().cluster(),
                        batch.members().stream().flatMap(each -> each.deliveries().stream()),
                        batch.batch().skipped())
                .put("blockers", List.of())
                .put(
                        "rotations",
                        batch.members().stream()
                                .map(each -> RotationOutput.json(each, driven && !each.isFinished())
                                        .put("wave", batch.waveOf(each)))
                                .toList())
                .put(
                        "pause",
                        batch.paused()
                                .map(Rotation::pause)
                                .map(RotationOutput::json)
                                .orElse(null))
                .put("reverse", batch.batch().reverse())
                .put("driven", driven)
                .put("started", batch.batch().started())
                .put("warnings", warnings(batch))
                .errors(batch.unchecked());
    }

    private static List<String> warnings(BatchStatus batch) {
        return batch.members().stream()
                .flatMap(each -> each.warnings().stream())
                .distinct()
                .toList();
    }

    private static Json head(
            @Nullable String id,
            String state,
            String cluster,
            Stream<Delivery> deliveries,
            List<Batch.Skipped> skipped) {
        return new Json()
                .put("id", id)
                .put("kind", "batch")
                .put("state", state)
                .put("cluster", cluster)
                .put("oldAccessor", null)
                .put("newAccessor", null)
                .put("holders", deliveries.map(RotationOutput::json).toList())
                .put(
                        "skipped",
                        skipped.stream()
                                .map(each -> new Json()
                                        .put("node", each.node())
                                        .put("accessor", each.accessor())
                                        .put("description", each.title())
                                        .put("reason", each.reason()))
                                .toList());
    }
}
