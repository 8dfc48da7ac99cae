package dev.keyturn.cli;

import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Parameters;

/** A subclass takes its cluster from its argument as well as from {@code --cluster}. The argument wins. */
abstract class NamedClusterCommand extends Subcommand {
    @Parameters(paramLabel = "NAME", arity = "0..1", description = "The cluster.")
    @Nullable
    String name;

    abstract int runOnCluster(Cli cli);

    @Override
    final int run(Cli cli) {
        clusterName = name == null ? clusterName : name;
        return runOnCluster(cli);
    }
}
