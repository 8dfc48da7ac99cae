package dev.keyturn.cli.schedule;

import static java.util.Objects.requireNonNullElse;

import dev.keyturn.app.Workspace;
import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Cancellation;
import dev.keyturn.base.Durations;
import dev.keyturn.base.file.InputFiles;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.common.Subcommand;
import dev.keyturn.cli.common.Terminal;
import dev.keyturn.cli.procedure.PlanOutput;
import dev.keyturn.cli.procedure.ProgressPrinter;
import dev.keyturn.schedule.Aftercare;
import dev.keyturn.schedule.PassResult;
import dev.keyturn.schedule.Schedules;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "run",
        description =
                "Make one pass: do what is due, look for the damage of recent rotations, and tell people. It never asks, and is safe to run at any time.")
public final class ScheduleRun extends Subcommand {
    @Option(
            names = "--watch",
            description = "Keep going, with a pass every 15 minutes and whenever a grace period ends.")
    boolean watch;

    @Option(names = "--plan", description = "Show what a pass would do, and change nothing.")
    boolean planOnly;

    @Option(
            names = "--metrics",
            paramLabel = "F",
            description = "After each pass, write the tokens' ages and the schedules' health there, for Prometheus.")
    @Nullable
    String metrics;

    @Override
    public int run(CommandContext cli) {
        if (watch && planOnly) {
            throw new BadInputException("--watch and --plan ask for different things", "give one of them");
        }
        Workspace workspace = open(cli);
        String cluster = clusterName == null ? null : workspace.clusters().choose(clusterName);
        Cancellation stop = cli.interruption.arm();
        if (!watch) {
            return pass(cli, workspace, cluster, stop);
        }
        try {
            while (true) {
                Instant began = cli.wiring.clock().instant();
                pass(cli, workspace, cluster, stop);
                Duration pause = workspace
                        .schedules()
                        .nextPass(began)
                        .map(next -> Duration.between(cli.wiring.clock().instant(), next))
                        .orElse(Schedules.BETWEEN_PASSES);
                cli.wiring
                        .ticker()
                        .pause(
                                Durations.longer(
                                        Duration.ofSeconds(1), Durations.shorter(pause, Schedules.BETWEEN_PASSES)),
                                stop);
            }
        } catch (Cancellation.CancelledException e) {
            return CommandContext.DONE;
        }
    }

    private int pass(CommandContext cli, Workspace workspace, @Nullable String cluster, Cancellation stop) {
        PassResult result = workspace.schedules().run(cluster, planOnly, new ProgressPrinter(cli.terminal), stop);
        cli.answer(json, result.json(), () -> print(cli.terminal, result));
        mentionUnchecked(cli, result.unchecked());
        cli.terminal.out().flush();
        if (metrics != null && !result.busy()) {
            workspace.metrics().save(InputFiles.path(metrics));
        }
        return result.needsAttention() ? CommandContext.ATTENTION : CommandContext.DONE;
    }

    private static void print(Terminal terminal, PassResult result) {
        if (result.lines().isEmpty()) {
            terminal.print(
                    result.busy()
                            ? "Another pass is running, so this one has nothing to do."
                            : "There is no schedule, and no rotation is waiting.");
        }
        for (PassResult.Line line : result.lines()) {
            terminal.print(requireNonNullElse(line.schedule(), line.cluster()) + ": "
                    + line.standing().word().replace('-', ' ') + ": " + line.message());
            line.blockers().forEach(blocker -> terminal.print("  [" + blocker.code() + "] " + blocker.remedy()));
            Optional.ofNullable(line.plan())
                    .ifPresent(plan -> PlanOutput.describe(plan, text -> terminal.print("  " + text)));
        }
        for (Aftercare.Finding finding : result.damage()) {
            terminal.print(finding.cluster() + ": damage: " + finding.message());
            finding.commands().forEach(command -> terminal.print("    " + command));
        }
    }
}
