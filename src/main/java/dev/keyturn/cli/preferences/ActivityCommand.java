package dev.keyturn.cli.preferences;

import static java.util.Objects.requireNonNullElse;

import dev.keyturn.activity.Activity;
import dev.keyturn.app.Workspace;
import dev.keyturn.base.Json;
import dev.keyturn.base.PlainText;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.common.Subcommand;
import dev.keyturn.cli.common.TextTable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import picocli.CommandLine.Command;

@Command(name = "activity", description = "Show what this workstation did, oldest first.")
public final class ActivityCommand extends Subcommand {
    @Override
    public int run(CommandContext cli) {
        Workspace workspace = open(cli);
        mentionUnfinished(cli, workspace, rotation -> covers(rotation.cluster()));
        List<Activity.Entry> entries = new ArrayList<>(workspace.activity());
        entries.removeIf(entry -> !covers(entry.cluster()));
        Collections.reverse(entries);
        if (entries.isEmpty() && clusterName != null) {
            // A removed cluster still has its history; a mistyped one has none.
            workspace.clusters().choose(clusterName);
        }
        TextTable table = new TextTable("TIME", "CLUSTER", "ROTATION", "WHAT");
        entries.forEach(entry -> table.row(
                PlainText.time(entry.time()),
                requireNonNullElse(entry.cluster(), ""),
                requireNonNullElse(entry.rotation(), ""),
                entry.message()));
        Json object = new Json()
                .put("activity", entries.stream().map(Activity.Entry::json).toList());
        return cli.answer(json, object, table, "Nothing has been done yet.");
    }
}
