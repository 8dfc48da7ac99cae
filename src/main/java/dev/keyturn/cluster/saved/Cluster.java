package dev.keyturn.cluster.saved;

import static java.util.stream.Collectors.joining;

import dev.keyturn.net.Endpoint;
import dev.keyturn.store.Transaction;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Describes a cluster as the administrator entered it. Its name is unique among the clusters of all kinds. */
public sealed interface Cluster permits SavedConsul, SavedCockroach {
    String name();

    /** Returns the addresses in the order in which they are tried. */
    List<Endpoint> addresses();

    /** Returns the trusted CAs, or an empty text to trust the system's. */
    String caPem();

    @Nullable
    String serverName();

    /** Returns the ssh destination through which everything is reached, or null for direct connections. */
    @Nullable
    String via();

    /** Returns the word for its kind. Scripts read it, so it never changes. */
    String kind();

    /** Returns the name that this kind's own tools give to a node's CA file. */
    String caFileName();

    /** Tells whether there is neither a saved way to sign in nor a command that fetches one. */
    boolean lacksCredential();

    /** Returns the shell commands that connecting to it runs. */
    List<String> commands();

    /** Returns a copy under another name, and throws if that cannot name a cluster. */
    Cluster named(String other);

    Cluster trusting(String pem);

    Cluster withoutCredentials();

    /** Writes it to its kind's section, in place of a cluster with its name. */
    default void saveIn(Transaction draft) {
        ClusterDirectory.write(
                draft, ClusterDirectory.with(ClusterDirectory.of(draft).all(), this));
    }

    /** Calls the function for its kind. A new kind adds a parameter, so the compiler finds each caller. */
    <R> R match(Function<SavedConsul, R> consul, Function<SavedCockroach, R> cockroach);

    default String addressesText() {
        return addresses().stream().map(Endpoint::toString).collect(joining(", "));
    }
}
