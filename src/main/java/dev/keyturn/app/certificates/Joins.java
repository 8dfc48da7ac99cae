package dev.keyturn.app.certificates;

import dev.keyturn.app.clusters.Clusters;
import dev.keyturn.app.wiring.Wiring;
import dev.keyturn.base.Cancellation;
import dev.keyturn.base.Durations;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.file.OutputFolder;
import dev.keyturn.cert.authority.Authorities;
import dev.keyturn.cert.rollover.Rollover;
import dev.keyturn.cluster.saved.Cluster;
import dev.keyturn.cluster.saved.ClusterDirectory;
import dev.keyturn.gossip.GossipRotation;
import dev.keyturn.join.listener.JoinListener;
import dev.keyturn.join.listener.JoinService;
import dev.keyturn.join.listener.JoinTokens;
import dev.keyturn.join.node.JoinBundle;
import dev.keyturn.join.node.NodeFolder;
import dev.keyturn.join.setup.CockroachJoinTarget;
import dev.keyturn.join.setup.ConsulJoinTarget;
import dev.keyturn.join.setup.JoinTarget;
import dev.keyturn.join.token.JoinRecord;
import dev.keyturn.net.Endpoint;
import dev.keyturn.net.TlsEndpoint;
import dev.keyturn.net.message.MessageServer;
import dev.keyturn.net.probe.TlsProbe;
import dev.keyturn.pki.issue.CertificateRequest;
import dev.keyturn.pki.x509.Cert;
import dev.keyturn.store.Preferences;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Wires join tokens and their listener to the saved clusters. */
public record Joins(Wiring wiring, Preferences preferences) {
    /** A node's connection lasts ten seconds. A cluster's addresses share these, so that a silent one cannot use up all. */
    private static final Duration FOR_ALL_ADDRESSES = Duration.ofSeconds(6);

    private static final Duration BRIEF = Duration.ofSeconds(2);

    private static final int SUGGESTED_PORT = 7443;

    public JoinTokens tokens() {
        return tokens(wiring);
    }

    /** Returns the address of the last token for the cluster, or else this machine's on the way there. */
    public Optional<Endpoint> likelyAddress(String cluster) {
        Optional<Endpoint> last = tokens().records().all().stream()
                .filter(token -> token.cluster().equals(cluster))
                .map(token -> token.request().address())
                .reduce((earlier, later) -> later);
        return last.or(() -> ClusterDirectory.of(preferences)
                .find(cluster)
                .flatMap(saved -> MessageServer.addressToward(saved.addresses().get(0)))
                .map(host -> new Endpoint(true, host, SUGGESTED_PORT)));
    }

    /** Listens for the tokens of these clusters until it is closed. */
    public MessageServer listen(Endpoint address, Predicate<String> clusters, Consumer<JoinListener.Visit> visits) {
        List<Cluster> served = ClusterDirectory.of(preferences).all().stream()
                .filter(each -> clusters.test(each.name()))
                .toList();
        int addresses =
                served.stream().mapToInt(each -> each.addresses().size()).max().orElse(1);
        // A login to a bastion alone may take the whole time.
        Duration share = served.stream().anyMatch(each -> each.via() != null)
                ? FOR_ALL_ADDRESSES
                : Durations.longer(BRIEF, FOR_ALL_ADDRESSES.dividedBy(addresses));
        Wiring hurried = wiring.withTimeout(Durations.shorter(share, wiring.timeout()));
        return new JoinListener(tokens(hurried), clusters, visits).listen(address);
    }

    /**
     * Spends a token on a request that was carried here, and writes what is to be carried back.
     *
     * @param nodeFolder where the files will be on the node
     */
    public JoinBundle sign(JoinRecord token, CertificateRequest request, String nodeFolder, OutputFolder folder) {
        List<String> occupants = new NodeFolder(folder).occupants();
        if (!occupants.isEmpty()) {
            throw new KeyturnException(
                    ErrorCode.FOLDER_OCCUPIED,
                    folder + " already has certificates (" + PlainText.few(occupants) + ")",
                    "choose a new folder");
        }
        folder.requireWritable();
        JoinBundle kit = new JoinService(tokens()).admit(token.id(), request, nodeFolder, JoinRecord.Use.BY_FILE);
        kit.writeTo(folder);
        return kit;
    }

    /** Tells whether this workstation's listener, in whichever process, answers at the address. */
    public boolean isAnswering(Endpoint address) {
        try {
            return new TlsProbe(BRIEF, Cancellation.never())
                    .certificates(TlsEndpoint.of(address, null))
                    .leaf()
                    .equals(Cert.of(tokens().listener().chain().get(0)));
        } catch (KeyturnException e) {
            return false;
        }
    }

    private JoinTokens tokens(Wiring used) {
        return new JoinTokens(
                preferences, name -> open(name, used), name -> Rollover.course(preferences, name), used.clock());
    }

    private JoinTarget open(String name, Wiring used) {
        Clusters clusters = new Clusters(used, preferences);
        Authorities authorities = preferences.get(Authorities.SECTION);
        Cluster saved = clusters.directory().choose(name);
        return saved.match(
                consul -> new ConsulJoinTarget(
                        clusters.connect(name, Duration.ZERO),
                        authorities,
                        used.clock(),
                        used.timeout(),
                        GossipRotation.keyInUse(preferences, name)),
                cockroach -> new CockroachJoinTarget(
                        clusters.connect(cockroach, List.of()), authorities, used.clock(), used.timeout()));
    }
}
