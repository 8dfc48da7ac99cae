package dev.keyturn.cluster.live;

import dev.keyturn.cluster.saved.Cluster;
import java.util.function.Function;

/** Holds the open connections to a {@link Cluster}. */
public sealed interface LiveCluster extends AutoCloseable permits ConsulCluster, CockroachCluster {
    /** Calls the function for its kind. A new kind adds a parameter, so the compiler finds each caller. */
    <R> R match(Function<ConsulCluster, R> consul, Function<CockroachCluster, R> cockroach);

    @Override
    void close();
}
