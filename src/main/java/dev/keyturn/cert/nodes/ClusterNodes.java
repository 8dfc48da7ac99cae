package dev.keyturn.cert.nodes;

import dev.keyturn.base.Blocker;
import dev.keyturn.base.Cancellation;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.NotChecked;
import dev.keyturn.cluster.live.LiveCluster;
import dev.keyturn.cluster.route.HostAccess;
import dev.keyturn.cluster.saved.Cluster;
import dev.keyturn.cluster.saved.NodePattern;
import dev.keyturn.cockroach.KeyPermissionRule;
import dev.keyturn.host.Host;
import dev.keyturn.pki.file.Certificates;
import dev.keyturn.pki.file.CertifiedKey;
import dev.keyturn.pki.issue.CertificateProfile;
import dev.keyturn.pki.x509.Cert;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;

/** A cluster's nodes, for either kind of server. One is opened for each piece of work. */
public abstract sealed class ClusterNodes implements AutoCloseable permits CockroachNodes, ConsulNodes {
    /** Among the {@link #troubles}, this key stands for one that is no single node's. */
    public static final String WHOLE = "the cluster";

    public final CertTimeouts waits;
    final HostAccess hosts;
    public final Cluster saved;
    private final LiveCluster live;

    ClusterNodes(LiveCluster live, Cluster saved, HostAccess hosts, CertTimeouts waits) {
        this.live = live;
        this.saved = saved;
        this.hosts = hosts;
        this.waits = waits;
    }

    /**
     * The nodes that could be found.
     *
     * @param down by name, those of them that the cluster knows not to be running
     * @param gaps why there may be more
     */
    public record Census(List<CertNode> sites, Map<String, String> down, List<NotChecked> gaps, List<String> cautions) {
        /** A name that a node of the first datacenter has means that node. Any other name, and any glob, may match in all. */
        public List<CertNode> select(NodePattern pattern) {
            List<CertNode> named = matching(pattern).stream()
                    .filter(site -> site.machine().name().equals(pattern.text()))
                    .filter(site ->
                            site.id().datacenter().equals(sites.get(0).id().datacenter()))
                    .toList();
            return named.isEmpty() ? matching(pattern) : named;
        }

        public List<CertNode> matching(NodePattern pattern) {
            return sites.stream().filter(site -> pattern.matches(site.id())).toList();
        }
    }

    /** A certificate file as the server has it configured. Its key is at one of these paths, if it is known at all. */
    public record Pair(CertNode.Role role, String certificate, List<String> keys, List<String> ports) {}

    /**
     * Where a node listens, and keeps its files.
     *
     * @param blockers to a reload
     * @param hiddenFiles it has certificates that no port shows and that Keyturn cannot read
     */
    public record Layout(
            List<CertNode.Port> ports,
            List<Pair> pairs,
            List<String> caFiles,
            boolean automatic,
            List<Blocker> blockers,
            boolean hiddenFiles) {}

    /** Returns the CAs by which Keyturn itself verifies the cluster. */
    public List<Cert> savedRoots() {
        return Certificates.split(saved.caPem());
    }

    public Host host(CertNode site) {
        return hosts.open(site.machine());
    }

    /** Shakes hands afresh with each of these ports. */
    public NodeCertificates look(List<CertNode.Port> ports) {
        NodeCertificates view = new NodeCertificates(new LinkedHashMap<>(), new LinkedHashMap<>());
        for (CertNode.Port port : ports) {
            try {
                view.handshakes().put(port.word(), waits.prober().certificatesAndTrust(port.listener(hosts)));
            } catch (KeyturnException e) {
                view.failures().put(port.word(), e);
            }
        }
        return view;
    }

    /** Returns whether the port lets a client with this certificate finish a handshake. Nothing is sent after that. */
    public boolean admits(CertNode.Port port, CertifiedKey identity) {
        return waits.prober().admits(port.listener(hosts), identity);
    }

    /**
     * Ends the sessions that the key of a node could have opened, and says what it has done. Returns empty if that takes host
     * access, and none of the other nodes has it.
     *
     * @param signer makes a certificate that the cluster accepts, with its key
     */
    public abstract Optional<String> endSessions(
            NodePattern stolen, List<CertNode> others, Function<CertificateProfile, CertifiedKey> signer);
    /** Finds the nodes. The names help to find those whose certificates have expired. */
    public abstract Census census(List<NodePattern> names);

    /** Returns whether a node verifies its peers by this CA file, and not only clients or tenants. */
    public boolean verifiesNodesBy(String caFile) {
        return true;
    }

    /** Returns whether a node that has this CA file names its CAs in a handshake, in place of the nodes' own. */
    public boolean isListedInstead(String caFile) {
        return false;
    }

    /** Returns why the cluster may have nodes that no census shows, although it answers. */
    public Optional<Blocker> blindSpot() {
        return Optional.empty();
    }

    /** The node must be one of the last census. */
    public abstract Layout layout(CertNode site);

    /** Returns its ports, as far as the last census tells them without asking the node. */
    public abstract List<CertNode.Port> ports(CertNode site);

    /** Throws what would keep {@link #reload} from working, and changes nothing. */
    public void prepareReload(CertNode site, Set<ErrorCode> accepted) {
        if (hosts.reloadCommand(site.machine()).isEmpty()) {
            hangUp(site, false);
        }
    }

    /** Works for a node that is in no census too. It returns the wait until the node's services are as they were. */
    public Consumer<Cancellation> reload(CertNode site) {
        if (!hosts.reloadByCommand(site.machine(), waits.command())) {
            hangUp(site, true);
        }
        return cancellation -> {};
    }

    /** Sends the server SIGHUP, or only finds out whether that would work. */
    abstract void hangUp(CertNode site, boolean reallySend);

    /** Returns the ID of the server's process on its machine, or empty if it is not found. */
    public abstract String processOf(CertNode site);

    /** Returns what keeps the cluster from being healthy now, by node, in a map that the caller may change. */
    public abstract Map<String, String> troubles();

    /** Returns the nodes that are back at work after a reload, and what is left that only a restart mends. */
    public List<NotChecked> awaitingRestart() {
        return List.of();
    }
    /** Returns the instruction for reloading a node by hand. */
    public abstract String reloading();

    /** Returns whether a key has one place, beside its certificate. */
    public boolean hasFixedKeyNames() {
        return false;
    }

    /** Returns whether a node of the last census would reload with a key of that owner and mode. */
    public KeyPermissionRule.Verdict verdictOn(CertNode site, String path, Host.KeyFile key) {
        return KeyPermissionRule.Verdict.LOADS;
    }

    /** Returns whether a node of the last census accepts its peers by their whole subjects. */
    public boolean fixesSubjects(CertNode site) {
        return false;
    }

    @Override
    public void close() {
        live.close();
    }

    /** Returns whether every server that answers knows Keyturn's credential, which comes a moment after a cluster has a leader again. */
    public boolean takesCredential() {
        return true;
    }
}
