package dev.keyturn.cert.inventory.scan;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.cert.inventory.Finding.Code;
import dev.keyturn.cert.inventory.Finding.Severity;
import dev.keyturn.cert.inventory.InventoryItem;
import dev.keyturn.cert.inventory.NodeTrust;
import dev.keyturn.cert.inventory.Sighting;
import dev.keyturn.cert.inventory.check.CertRequirements;
import dev.keyturn.cert.inventory.check.NodeTls;
import dev.keyturn.cert.inventory.check.TrustMatrix;
import dev.keyturn.cluster.disk.CockroachDisk;
import dev.keyturn.cluster.live.CockroachCluster;
import dev.keyturn.cluster.route.NodeAddress;
import dev.keyturn.cockroach.CertFile;
import dev.keyturn.cockroach.CockroachNode;
import dev.keyturn.cockroach.KeyPermissionRule;
import dev.keyturn.cockroach.LoadedCertFile;
import dev.keyturn.cockroach.NodeMetrics;
import dev.keyturn.host.Host;
import dev.keyturn.net.TlsEndpoint;
import dev.keyturn.net.probe.Handshake;
import dev.keyturn.pki.file.CertificateFile;
import dev.keyturn.pki.file.KeyNames;
import dev.keyturn.pki.path.PathBuilder;
import dev.keyturn.pki.path.PathBuilder.Verdict;
import dev.keyturn.pki.x509.Cert;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Finds one CockroachDB node's certificates. Where its sources disagree, the handshake is believed. */
final class CockroachNodeScan extends NodeCertScan {
    private static final String RELOAD = "replace it, and send the node SIGHUP";

    private final CockroachCluster cluster;

    private final CockroachNode node;

    private final List<LoadedCertFile> loaded = new ArrayList<>();
    /** This holds what it has loaded or, where it does not give that, what is on its disk. */
    private final Map<CertFile, List<Cert>> files = new EnumMap<>(CertFile.class);

    private List<Cert> onHttp = List.of();
    private final Map<String, Instant> expiries;

    private @Nullable NodeMetrics gauges;

    /** Starts from the gauges that a saved address gave, if one led to this node. */
    CockroachNodeScan(
            CockroachCluster cluster, ClusterCertScan whole, CockroachNode node, CockroachCluster.Discovery found) {
        super(whole, new NodeTls(node.name(), "", true));
        this.gauges = found.gaugesOf(node).orElse(null);
        this.cluster = cluster;

        this.node = node;
        // The gauges of a node that is only remembered may be old.
        this.expiries = new TreeMap<>(gauges != null || found.isComplete(cluster.saved()) ? node.expiries() : Map.of());
    }

    CockroachNodeScan run(boolean signedIn) {
        shake("SQL", node.sqlAddress(), TlsEndpoint.Preamble.POSTGRES).ifPresent(handshake -> {
            nodeTls.inbound = handshake.chain();
            nodeTls.asks(handshake);
        });
        if (!node.address().equals(node.sqlAddress())) {
            shake("RPC", node.address(), TlsEndpoint.Preamble.NONE)
                    .ifPresent(handshake -> nodeTls.inbound = handshake.chain());
        }
        String http =
                cluster.route(node).map(route -> route.endpoint().authority()).orElse(node.httpAddress());
        shake("HTTP", http, TlsEndpoint.Preamble.NONE).ifPresent(handshake -> {
            onHttp = handshake.chain();
            if (signedIn) {
                TlsEndpoint.parse(http, TlsEndpoint.Preamble.NONE)
                        .flatMap(port -> cluster.gaugesNow(node, handshake.leaf(), port))
                        .ifPresent(fresh -> {
                            gauges = fresh;
                            expiries.putAll(fresh.expiries());
                        });
            }
        });
        if (signedIn) {
            askWhatIsLoaded();
        }
        if (cluster.hosts().covers(NodeAddress.of(node))) {
            withHostAccess(this::disk);
        }
        directions();
        reportFailures();
        return this;
    }

    /** A new CA is put first in the bundle, and is the one that signs from then on. */
    void checkRoot() {
        if (nodeTls.inbound.isEmpty()) {
            return;
        }
        List<Cert> bundle = files.getOrDefault(CertFile.CA, List.of());
        Cert leaf = nodeTls.inbound.get(0);
        Verdict verdict = new PathBuilder(nodeTls.inbound, bundle, survey.horizon.now()).of(leaf);
        Cert root = verdict.top();
        if (verdict.anchored()
                && !root.isTwinOf(bundle.get(0))
                && !bundle.get(0).notBefore().isBefore(root.notBefore())) {
            String because = "its ca.crt starts with a newer one";
            survey.flag(leaf, TrustMatrix.oldRoot(node.name(), root, because, TrustMatrix.REISSUE));
        } else {
            nodeTls.installed = Optional.of(leaf);
        }
    }

    /** This is to be called once all nodes have been seen. A dead node's gauges are stale, and are left out. */
    void addWhatIsOnlyReported() {
        List<Cert> known = survey.certificates();
        for (LoadedCertFile file : loaded) {
            if (file.certificates().isEmpty()) {
                file.descriptions().forEach(each -> addDescribed(each, where(file), known));
            }
        }
        if (gauges != null) {
            addClients(gauges);
        }
        if (nodeTls.serves.isEmpty()) {
            return;
        }
        expiries.forEach((name, end) -> {
            List<Cert> served = servedFrom(name);
            if (!served.isEmpty() && !served.get(0).notAfter().equals(end)) {
                String message = "the metrics of " + node.name() + " say that " + name + " ends " + PlainText.time(end)
                        + ", but this is what it serves";
                String remedy = "go by this date; alerts on that gauge are wrong until it catches up";
                survey.flag(served.get(0), Code.REPORT_DIFFERS.warning(message, remedy));
            } else if (known.stream()
                            .noneMatch(
                                    each -> each.notAfter().equals(end) && each.isAuthority() == name.startsWith("ca"))
                    && loaded.stream().noneMatch(each -> each.file().fileName().equals(name))) {
                reported(name, null, end, inMemory("the gauge of " + name), RELOAD);
            }
        });
        // The gauge tells of the first CA in the bundle, which is the issuer for certain only where it is alone.
        Instant caEnd = expiries.get(CertFile.CA.fileName());
        if (caEnd != null
                && nodeTls.namedIssuers.size() == 1
                && !nodeTls.inbound.isEmpty()
                && !files.containsKey(CertFile.CA)
                && nodeTls.namedIssuers.contains(
                        nodeTls.inbound.get(nodeTls.inbound.size() - 1).issuer())) {
            survey.describe(nodeTls.inbound.get(0), seen -> seen.unseenIssuerEnd = caEnd);
        }
    }

    /** Lists a certificate that the node only describes, unless it is one that was seen elsewhere. */
    private void addDescribed(LoadedCertFile.Described described, Sighting where, List<Cert> known) {
        Optional<Cert> same = known.stream().filter(described::fits).findFirst();
        if (same.isPresent()) {
            survey.see(List.of(same.get()), where);
        } else {
            reported(described.commonName(), described, described.notAfter(), where, RELOAD);
        }
    }

    /** Lists the SQL clients' certificates. They are in the clients' hands, so nothing that is done on the node renews them. */
    private void addClients(NodeMetrics gauges) {
        if (gauges.hidesClients()) {
            survey.note(
                    "SQL clients sign in with certificates whose ends were not checked; the nodes report those only with the cluster setting server.child_metrics.enabled");
        }
        for (NodeMetrics.Client client : gauges.clients()) {
            String of = client.virtualCluster().isEmpty() ? "" : " of " + client.virtualCluster();
            reported(
                    "SQL user " + client.user() + of,
                    null,
                    client.end(),
                    inMemory("the gauge of certificates that clients have presented"),
                    "give that user's clients a new certificate; the node reports the old one for a day after its last use");
        }
    }

    private void reported(
            String name, LoadedCertFile.@Nullable Described described, Instant end, Sighting where, String remedy) {
        survey.add(new InventoryItem(
                "reported:" + survey.scope + ":" + name + ":" + end,
                InventoryItem.Kind.REPORTED,
                name,
                described == null ? null : described.subject(),
                described == null ? null : described.issuer(),
                described == null ? null : described.notBefore(),
                end,
                "",
                null,
                List.of(where),
                survey.horizon.ofEnd("it", end, remedy).stream().toList()));
    }

    private Optional<Handshake> shake(String port, String address, TlsEndpoint.Preamble preamble) {
        Optional<TlsEndpoint> listener = TlsEndpoint.parse(address, preamble).map(each -> cluster.port(node, each));
        if (listener.isEmpty()) {
            failures.add(port + ": its address is unknown, or on the node's own loopback");
        }
        Optional<Handshake> shown =
                listener.flatMap(each -> shake(port, () -> scanning.prober.certificatesAndTrust(each)));
        shown.ifPresent(handshake -> listServed(port, address, handshake.chain(), false));
        return shown;
    }

    private void askWhatIsLoaded() {
        try {
            loaded.addAll(cluster.loaded(node));
        } catch (KeyturnException e) {
            if (e.code() == ErrorCode.PERMISSION_DENIED) {
                survey.note(
                        "its user may not list loaded certificates, so those that no port serves are known only by the end of the first in each file");
            } else if (failures.isEmpty()) {
                failures.add("what it has loaded is unknown: " + e.getMessage());
            }
        }
        for (LoadedCertFile file : loaded) {
            if (!file.error().isEmpty()) {
                failures.add(
                        "it could not load " + file.file().fileName() + ": " + PlainText.shorten(file.error(), 200));
            }
            survey.see(file.certificates(), where(file));
            if (!isOfAnotherUser(file)) {
                use(file.file(), file.certificates(), NodeTrust.Basis.LOADED);
            }
        }
    }

    private Sighting where(LoadedCertFile file) {
        return inMemory("loaded "
                + (isOfAnotherUser(file) ? "client certificate" : file.file().fileName()));
    }

    private Sighting inMemory(String place) {
        return survey.at(node.name(), Sighting.How.LOADED, place);
    }

    /** A node lists every client.*.crt of its folder under the type of its own. */
    private boolean isOfAnotherUser(LoadedCertFile file) {
        return file.file() == CertFile.NODE_CLIENT
                && file.descriptions().stream()
                        .limit(1)
                        .noneMatch(each -> each.commonName().equals("node")
                                || each.notAfter().equals(expiries.get(CertFile.NODE_CLIENT.fileName())));
    }

    private void disk() {
        CockroachDisk disk = CockroachDisk.read(cluster, node);
        noteUnreadable(disk.files().listing());
        disk.files().listing().files().forEach((path, bytes) -> {
            String name = path.substring(disk.folder().length() + 1);
            if (CertFile.named(name).isPresent() || name.matches("(client[.-]|ca-|tenant-).*\\.crt")) {
                onDisk(name, CertificateFile.read(bytes, path), disk);
            }
        });
    }

    private void onDisk(String name, CertificateFile file, CockroachDisk disk) {
        survey.see(file, survey.at(node.name(), Sighting.How.FILE, file.source()));
        if (file.certificates().isEmpty()) {
            failures.add(file.nothingFound().getMessage() + ", so a reload or restart would fail");
            return;
        }
        Cert first = file.certificates().get(0);
        CertFile kind = CertFile.named(name).orElse(null);
        if (kind != null) {
            if (kind.isAuthority()
                    && files.containsKey(kind)
                    && !file.certificates().equals(files.get(kind))) {
                String message = file.source() + " on " + node.name() + " is not the bundle that it has loaded";
                survey.flag(first, Code.DISK_DIFFERS.warning(message, "send it SIGHUP if the file is meant"));
            }
            use(kind, file.certificates(), NodeTrust.Basis.DISK);
        }
        List<Cert> served = servedFrom(name);
        if (!served.isEmpty()) {
            compareWithDisk(served.get(0), file, "send it SIGHUP");
        }
        if (kind == CertFile.NODE) {
            survey.require(first, requirements(), node.identity());
        }
        String key = KeyNames.beside(file.source()).get(0);
        Host.KeyFile found = disk.files().keys().get(key);
        if (found != null) {
            // A node never loads a CA's key.
            KeyPermissionRule.Verdict verdict = name.startsWith("ca")
                    ? KeyPermissionRule.Verdict.LOADS
                    : CockroachDisk.verdict(cluster.hosts(), node, disk.folder(), found);
            if (verdict == KeyPermissionRule.Verdict.UNKNOWN) {
                failures.add("whether it would load " + key
                        + " is unknown: that takes a group that is the server's, and its process was not found");
            }
            checkKey(first, key, found, verdict == KeyPermissionRule.Verdict.REFUSES);
        } else if (kind != null && !kind.isAuthority()) {
            failures.add(key + " was not found, so a reload or restart would fail");
        }
    }

    private void use(CertFile file, List<Cert> certificates, NodeTrust.Basis from) {
        if (certificates.isEmpty()) {
            return;
        }
        if (file.isAuthority()) {
            survey.trust(certificates);
            survey.describe(certificates.get(0), seen -> seen.signing = true);
        }
        if (files.putIfAbsent(file, certificates) == null && file == CertFile.CA) {
            nodeTls.roots.addAll(certificates);
            nodeTls.rootsFrom = from;
        }
    }

    /** A node dials with client.node.crt where it has one, and verifies diallers by ca-client.crt likewise. */
    private void directions() {
        nodeTls.clientRoots = files.get(CertFile.CLIENT_CA);
        if (nodeTls.clientRoots == null && node.expiries().containsKey(CertFile.CLIENT_CA.fileName())) {
            nodeTls.clientRoots = List.of();
        }
        nodeTls.outbound =
                hasOwnClientCertificate() ? files.getOrDefault(CertFile.NODE_CLIENT, List.of()) : nodeTls.inbound;
        if (!nodeTls.outbound.isEmpty()) {
            Cert leaf = nodeTls.outbound.get(0);
            nodeTls.dials = new NodeTrust.Use("RPC", leaf.sha256(), false);
            survey.require(leaf, CertRequirements.ofDialler("a CockroachDB node", "node"), node.identity());
        }
        nodeTls.inbound.stream().limit(1).forEach(leaf -> survey.require(leaf, requirements(), node.identity()));
    }

    private CertRequirements requirements() {
        List<String> names = node.host().isEmpty() ? List.of() : List.of(node.host());
        return CertRequirements.cockroachNode(names, !hasOwnClientCertificate(), Severity.CRITICAL);
    }

    private boolean hasOwnClientCertificate() {
        return files.containsKey(CertFile.NODE_CLIENT) || node.expiries().containsKey(CertFile.NODE_CLIENT.fileName());
    }

    /** Returns the chain that a port showed of the file with this name, or nothing if no port serves that file. */
    private List<Cert> servedFrom(String name) {
        if (name.equals(CertFile.NODE.fileName())) {
            return nodeTls.inbound;
        }
        return name.equals(CertFile.UI.fileName()) ? onHttp : List.of();
    }
}
