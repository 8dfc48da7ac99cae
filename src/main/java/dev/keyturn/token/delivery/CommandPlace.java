package dev.keyturn.token.delivery;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Result;
import dev.keyturn.base.Secret;
import dev.keyturn.consul.acl.TokenWithSecret;
import dev.keyturn.host.CommandResult;
import dev.keyturn.host.RunningCommandFile;
import dev.keyturn.token.journal.Delivery;
import dev.keyturn.token.journal.DeliveryOutcome;
import dev.keyturn.token.journal.RotationRun;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** A shell command on this workstation, which gets the secret on standard input. */
public record CommandPlace(Delivery delivery, Path folder) implements Place {
    private static final int QUOTED_OUTPUT = 300;

    /** A command cannot be tried without running it, so only its folder is looked at. */
    @Override
    public void check(TokenWithSecret outgoing, Secret incoming, PlanFindings findings) {
        if (!Files.isDirectory(folder)) {
            findings.block(
                    ErrorCode.FILE_UNUSABLE,
                    folderGone(),
                    "put it back, or name the command again from another folder");
        }
    }

    /** Waits for a command that a killed Keyturn left running, which could otherwise undo what comes next. */
    public static void awaitSurvivor(RotationRun run) {
        RunningCommandFile trace = trace(run);
        trace.survivor().ifPresent(process -> {
            run.doing("Waiting for process " + process.pid()
                    + ", a command that still runs from before the interruption");
            if (!run.cancellation.waitUntil(
                    run.pace().command(), () -> trace.survivor().isEmpty())) {
                throw new KeyturnException(
                        ErrorCode.COMMAND_RUNNING,
                        "process " + process.pid() + ", a command from before the interruption, still runs",
                        "let it finish or end it, then resume");
            }
        });
    }

    private static RunningCommandFile trace(RotationRun run) {
        return new RunningCommandFile(run.around
                .preferences()
                .folder()
                .lockFile("command-" + run.now().id()));
    }

    private String folderGone() {
        return "the command's folder, " + folder + ", does not exist";
    }

    @Override
    public DeliveryOutcome deliver(RotationRun run, boolean touchedBefore) {
        if (!Files.isDirectory(folder)) {
            return DeliveryOutcome.failed(
                    new KeyturnException(ErrorCode.COMMAND_FAILED, folderGone(), "put it back"),
                    DeliveryOutcome.Effect.NOTHING_WRITTEN);
        }
        ServiceRecovery recovery = ServiceRecovery.ofEsm(run, delivery);
        return conclude(
                run,
                run.around
                        .workstation()
                        .run(
                                delivery.holder().argument(),
                                folder,
                                variables(run),
                                run.incoming().secret(),
                                trace(run),
                                run.pace().command(),
                                run.cancellation),
                recovery);
    }

    static Map<String, String> variables(RotationRun run) {
        return Map.of(
                "KEYTURN_ROTATION",
                run.now().id(),
                "KEYTURN_ACCESSOR",
                run.incoming().accessor());
    }

    /** Throws if the command failed, with the end of its output and no secret. */
    static DeliveryOutcome conclude(RotationRun run, CommandResult outcome, ServiceRecovery recovery) {
        if (outcome.status() == 0) {
            return DeliveryOutcome.of(
                    Result.DELIVERED, "the command took the secret and exited with 0" + recovery.await());
        }
        String hidden = run.cluster()
                .credential()
                .hideIn(run.outgoing().secret().hideIn(run.incoming().secret().hideIn(outcome.output())));
        String output = PlainText.line(PlainText.hideSecrets(hidden)).strip();
        String end =
                output.length() > QUOTED_OUTPUT ? "..." + output.substring(output.length() - QUOTED_OUTPUT) : output;
        throw new KeyturnException(
                ErrorCode.COMMAND_FAILED,
                "the command exited with " + outcome.status() + (end.isEmpty() ? "" : ": " + end),
                "");
    }
}
