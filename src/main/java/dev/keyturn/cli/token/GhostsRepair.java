package dev.keyturn.cli.token;

import dev.keyturn.app.Workspace;
import dev.keyturn.base.Json;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.common.Subcommand;
import dev.keyturn.ghost.Repair;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "repair", description = "Preview a repair, carry it out, and verify it in the catalog.")
public final class GhostsRepair extends Subcommand {
    @Parameters(
            paramLabel = "SERVICE_ID",
            description = "The service's ID, or check:ID for a check of the node itself.")
    private String id = "";

    @Option(names = "--node", required = true, paramLabel = "NODE", description = "The node that it is registered on.")
    private String node = "";

    @Option(
            names = "--action",
            required = true,
            paramLabel = "ACTION",
            description = "quarantine, release, remove or reregister.")
    private String action = "";

    @Option(
            names = "--token",
            paramLabel = "TOKEN",
            description = "For reregister: an accessor, a unique prefix of one, or a unique description.")
    private @Nullable String token;

    @Option(names = "--plan", description = "Show the preview and change nothing.")
    private boolean planOnly;

    @Override
    public int run(CommandContext cli) {
        Repair.Request request = new Repair.Request(node.strip(), id, Repair.Action.named(action), token);
        Workspace workspace = open(cli);
        Repair repair = workspace.ghosts().preview(cluster(cli, workspace), request);
        Consumer<String> out = planOnly && !json ? cli.terminal::print : cli.terminal::tell;
        out.accept("To " + action + " " + id + " on " + request.node() + ":");
        repair.steps().forEach(step -> out.accept("  " + step));
        repair.warnings().forEach(warning -> out.accept("Warning: " + warning));
        String result = null;
        if (!planOnly) {
            confirm(cli, "Go ahead?");
            // A signal waits for the end, so that no stand-in or marker stays.
            cli.interruption.arm();
            result = workspace.ghosts().repair(repair, outage -> outage.ifPresent(out));
        }
        Json object = new Json()
                .put("node", request.node())
                .put("id", id)
                .put("action", action)
                .put("state", planOnly ? "planned" : "done")
                .put("result", result)
                .put("steps", repair.steps())
                .put("warnings", repair.warnings())
                .put("command", repair.asCommand());
        return result == null ? cli.answer(json, object) : cli.answer(json, object, result);
    }

    @Override
    public boolean mayChangeCluster() {
        return !planOnly;
    }
}
