package dev.keyturn.cert.nodes;

import dev.keyturn.base.Blocker;
import dev.keyturn.base.Cancellation;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.NotChecked;
import dev.keyturn.cluster.route.HostAccess;
import dev.keyturn.cluster.saved.NodePattern;
import dev.keyturn.host.Host;
import dev.keyturn.pki.x509.Cert;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** A cluster's nodes, for either kind of server. One is opened for each piece of work. */
public sealed interface ClusterNodes extends AutoCloseable permits CockroachNodes, ConsulNodes {
    /** Among the {@link #troubles}, one that is no single node's. */
    String WHOLE = "the cluster";

    /**
     * The nodes that could be found.
     *
     * @param down by name, those of them that the cluster knows not to be running
     * @param gaps why there may be more
     */
    record Census(List<CertNode> sites, Map<String, String> down, List<NotChecked> gaps, List<String> cautions) {
        /** A name that a node of the first datacenter has means that node. Any other name, and any glob, may match in all. */
        public List<CertNode> select(NodePattern pattern) {
            List<CertNode> matching = sites.stream()
                    .filter(site -> pattern.matches(site.machine().id()))
                    .toList();
            List<CertNode> named = matching.stream()
                    .filter(site -> site.machine().name().equals(pattern.text())
                            && site.machine()
                                    .id()
                                    .datacenter()
                                    .equals(sites.get(0).machine().id().datacenter()))
                    .toList();
            return named.isEmpty() ? matching : named;
        }
    }

    /** A certificate file as the server has it configured. Its key is at one of these paths, if it is known at all. */
    record Pair(CertNode.Role role, String certificate, List<String> keys, List<String> ports) {}

    /**
     * Where a node listens, and keeps its files.
     *
     * @param blockers to a reload
     * @param hiddenFiles it has certificates that no port shows and that Keyturn cannot read
     */
    record Layout(
            List<CertNode.Port> ports,
            List<Pair> pairs,
            List<String> caFiles,
            boolean automatic,
            List<Blocker> blockers,
            boolean hiddenFiles) {}

    String name();

    HostAccess hosts();

    /** The CAs by which Keyturn itself verifies the cluster. */
    List<Cert> savedRoots();

    /** The names help to find nodes whose certificates have expired. */
    Census census(List<NodePattern> names);

    /** Whether a node verifies its peers by this CA file, and not only clients or tenants. */
    default boolean verifiesNodesBy(String caFile) {
        return true;
    }

    /** Whether a node that has this CA file names its CAs in a handshake, in place of the nodes' own. */
    default boolean isListedInstead(String caFile) {
        return false;
    }

    /** Why the cluster may have nodes that no census shows, although it answers. */
    default Optional<Blocker> blindSpot() {
        return Optional.empty();
    }

    /** For a node of the last census. */
    Layout layout(CertNode site);

    /** Its ports, as far as the last census tells them without asking the node. */
    List<CertNode.Port> ports(CertNode site);

    /** Throws what would keep {@link #reload} from working, and changes nothing. */
    void prepareReload(CertNode site, Set<ErrorCode> accepted);

    /** Works for a node that is in no census too. It returns the wait until the node's services are as they were. */
    Consumer<Cancellation> reload(CertNode site);

    /** The ID of the server's process on its machine; empty if it is not found. */
    String processOf(CertNode site);

    /** What keeps the cluster from being healthy now, by node. */
    Map<String, String> troubles();

    /** How a node is reloaded by hand. */
    String reloading();

    /** Whether a key has one place, beside its certificate. */
    boolean hasFixedKeyNames();

    /** Reports a key whose owner or mode would keep a node of the last census from reloading. */
    default void checkKey(CertNode site, String path, Host.KeyFile key, PlanReview review) {}

    /** Whether a node of the last census accepts its peers by their whole subjects. */
    default boolean fixesSubjects(CertNode site) {
        return false;
    }

    /** The usual name of a CA file. */
    String caFileName();

    @Override
    void close();
}
