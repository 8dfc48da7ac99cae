package dev.keyturn.cli.cluster;

import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.common.Subcommand;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Parameters;

/** A subclass takes its cluster from its argument as well as from {@code --cluster}. The argument wins. */
abstract class NamedClusterCommand extends Subcommand {
    @Parameters(paramLabel = "NAME", arity = "0..1", description = "The cluster.")
    private @Nullable String name;

    abstract int runOnCluster(CommandContext cli);

    @Override
    public final int run(CommandContext cli) {
        clusterName = name == null ? clusterName : name;
        return runOnCluster(cli);
    }
}
