package dev.keyturn.cli;

import static java.util.stream.Collectors.joining;

import dev.keyturn.base.BadInputException;
import dev.keyturn.rotation.BlockedException;
import dev.keyturn.rotation.Blocker;
import dev.keyturn.rotation.Pause;
import dev.keyturn.rotation.Resumption;
import dev.keyturn.rotation.Rotation;
import dev.keyturn.tokens.Holder;
import dev.keyturn.workspace.Workspace;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "resume", description = "Go on with a paused or interrupted rotation, or its rollback.")
final class RotationResume extends RotationCommand {
    @Option(names = "--to", paramLabel = "HOLDER", description = "A holder that was missed.")
    List<Holder> holders = new ArrayList<>();

    @Option(
            names = "--confirm",
            paramLabel = "LABEL",
            description = "A manual holder's label, or a failed holder, that has the secret now.")
    List<String> confirmed = new ArrayList<>();

    @Option(names = "--trial", paramLabel = "D", description = "Another length for the trial.")
    @Nullable
    Duration trial;

    @Option(
            names = "--accept",
            paramLabel = "CODE",
            split = ",",
            description =
                    "A new holder's blocker, or the pause's code: trial-damage, registration-uncovered or grants-changed.")
    List<String> accepted = new ArrayList<>();

    @Override
    int run(Cli cli, Workspace workspace, Rotation rotation) {
        Set<Blocker.Code> blockers = new HashSet<>();
        boolean overrule = false;
        Pause pause = rotation.pause();
        for (String code : accepted) {
            if (Pause.OVERRULABLE.contains(code)) {
                if (pause == null || !pause.code().equals(code)) {
                    throw new BadInputException(
                            "rotation " + rotation.id() + " did not pause for " + code, "resume it without that");
                }
                overrule = true;
            } else {
                blockers.add(Blocker.Code.named(code));
            }
        }
        if (!holders.isEmpty()) {
            confirm(
                    cli,
                    "Deliver " + rotation.incoming().words() + " to "
                            + holders.stream().map(Holder::toString).collect(joining(", ")) + " as well?");
        }
        try {
            Resumption change = new Resumption(holders, confirmed, blockers, trial, overrule);
            return RotationOutput.conclude(
                    cli,
                    json,
                    workspace,
                    workspace
                            .rotations()
                            .resume(rotation.id(), change, new Progress(cli.terminal), cli.interruption.arm()));
        } catch (BlockedException e) {
            PlanOutput.complain(cli.terminal, e.blockers());
            if (json) {
                RotationOutput.json(rotation, false)
                        .put("blockers", PlanOutput.json(e.blockers()))
                        .printTo(cli.terminal);
            }
            return Cli.ATTENTION;
        }
    }
}
