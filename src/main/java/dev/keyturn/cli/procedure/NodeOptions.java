package dev.keyturn.cli.procedure;

import dev.keyturn.base.OutputFolder;
import dev.keyturn.cluster.saved.NodePattern;
import dev.keyturn.procedure.Resumption;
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
            description = "Certificates: leave these nodes out. In a rollover they are locked out.")
    List<String> without = new ArrayList<>();

    @Option(
            names = "--out",
            paramLabel = "D",
            description = "Certificates: where the files go for nodes without host access.")
    public @Nullable String out;

    @Option(
            names = "--wait",
            paramLabel = "D",
            description =
                    "Certificates: how long to watch for nodes that are served by hand (default 0s), or that move to a Connect root (90s).")
    @Nullable
    Duration patience;

    @Option(
            names = "--key",
            paramLabel = "PATH",
            description = "Certificates: a Consul agent's key file, where Keyturn cannot find it.")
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
