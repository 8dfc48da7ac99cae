package dev.keyturn.cli;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.engine.Plan;
import dev.keyturn.engine.Resumption;
import dev.keyturn.procedure.BlockedException;
import dev.keyturn.workspace.Workspace;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** A command that plans a procedure, and then runs it. */
abstract class PlanCommand extends Subcommand {
    @Option(names = "--plan", description = "Show the plan and change nothing.")
    boolean planOnly;

    @Option(
            names = "--accept",
            paramLabel = "BLOCKER_CODE",
            split = ",",
            description = "Go ahead despite this blocker.")
    List<ErrorCode> accepted = new ArrayList<>();

    /** Shows the plan and, unless the command ends there, asks the question and starts it. */
    final int carryOut(Cli cli, Workspace workspace, Plan plan, String question, Resumption options) {
        boolean stopsHere = planOnly || !plan.canStart();
        PlanOutput.describe(plan, stopsHere && !json ? cli.terminal::print : cli.terminal::tell);
        if (stopsHere) {
            return PlanOutput.conclude(cli, json, plan, plan.openBlockers());
        }
        confirm(cli, question);
        try {
            return RotationOutput.conclude(
                    cli,
                    json,
                    workspace.procedures().start(plan, options, new Progress(cli.terminal), cli.interruption.arm()));
        } catch (BlockedException e) {
            return PlanOutput.conclude(cli, json, plan, e.blockers());
        }
    }

    @Override
    final boolean mayChangeCluster() {
        return !planOnly;
    }
}
