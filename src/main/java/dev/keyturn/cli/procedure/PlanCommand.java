package dev.keyturn.cli.procedure;

import dev.keyturn.app.Workspace;
import dev.keyturn.base.BlockedException;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.common.Subcommand;
import dev.keyturn.procedure.model.Plan;
import dev.keyturn.procedure.model.Resumption;
import dev.keyturn.procedure.model.Status;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** A command that plans a procedure, and then runs it. */
public abstract class PlanCommand extends Subcommand {
    @Option(names = "--plan", description = "Show the plan and change nothing.")
    boolean planOnly;

    @Option(
            names = "--accept",
            paramLabel = "BLOCKER_CODE",
            split = ",",
            description = "Go ahead despite this blocker.")
    public List<ErrorCode> accepted = new ArrayList<>();

    /** Shows the plan and, unless the command ends there, asks the question and starts it. */
    public final int carryOut(CommandContext cli, Workspace workspace, Plan plan, String question, Resumption options) {
        boolean stopsHere = planOnly || !plan.canStart();
        PlanOutput.describe(plan, stopsHere && !json ? cli.terminal::print : cli.terminal::tell);
        if (stopsHere) {
            return PlanOutput.conclude(cli, json, plan, plan.openBlockers());
        }
        confirm(cli, question);
        try {
            return conclude(
                    cli,
                    workspace,
                    workspace
                            .procedures()
                            .start(plan, options, new ProgressPrinter(cli.terminal), cli.interruption.arm()));
        } catch (BlockedException e) {
            return PlanOutput.conclude(cli, json, plan, e.blockers());
        }
    }

    /** Shows where the procedure has stopped, and returns the exit status. */
    protected int conclude(CommandContext cli, Workspace workspace, Status status) {
        return ProcedureOutput.conclude(cli, json, status);
    }

    @Override
    public final boolean mayChangeCluster() {
        return !planOnly;
    }
}
