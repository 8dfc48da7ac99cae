package dev.keyturn.cli.procedure;

import dev.keyturn.base.file.OutputFolder;
import dev.keyturn.cluster.saved.NodePattern;
import dev.keyturn.procedure.model.Resumption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** What can be said about the nodes of a renewal or a rollover, at its start or later. */
public final class NodeOptions {
    @Option(
            names = "--without",
            paramLabel = "NODES",
            description = "Nodes to leave out of a renewal or a rollover. A rollover locks them out.")
    List<String> without = new ArrayList<>();

    @Option(
            names = "--out",
            paramLabel = "D",
            description = "A folder for the certificate files of nodes without host access.")
    public @Nullable String out;

    @Option(
            names = "--wait",
            paramLabel = "D",
            description =
                    "How long to wait for nodes whose certificates you install by hand (default 0s), or that move to a Connect root (90s).")
    @Nullable
    Duration patience;

    @Option(
            names = "--key",
            paramLabel = "PATH",
            description = "The path of a Consul agent's private key, if Keyturn cannot find it.")
    public @Nullable String key;

    public List<NodePattern> leftOut() {
        return without.stream()
                .flatMap(list -> NodePattern.parseList(list).stream())
                .toList();
    }

    public @Nullable String folder() {
        return out == null ? null : OutputFolder.at(out).toString();
    }

    public Resumption.NodeChoices choices() {
        return new Resumption.NodeChoices(leftOut(), key, folder(), patience);
    }
}
