package dev.keyturn.cert.inventory.scan;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.cert.inventory.Finding;
import dev.keyturn.cert.inventory.InventoryItem;
import dev.keyturn.cert.inventory.NodeTrust;
import dev.keyturn.cert.inventory.Sighting;
import dev.keyturn.cert.inventory.check.CertRequirements;
import dev.keyturn.cert.inventory.check.ChainChecks;
import dev.keyturn.cert.inventory.check.KeyChecks;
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
import dev.keyturn.net.tls.ConnectionException;
import dev.keyturn.pki.file.CertificateFile;
import dev.keyturn.pki.file.KeyNames;
import dev.keyturn.pki.path.PathBuilder;
import dev.keyturn.pki.x509.Cert;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One CockroachDB node. Where its sources disagree, the handshake is believed. */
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

    /** The gauges are those that a saved address gave, if it led to this node. */
    CockroachNodeScan(
            CockroachCluster cluster, ClusterCertScan whole, CockroachNode node, @Nullable NodeMetrics gauges) {
        super(whole, new NodeTls(node.name(), "", true));
        this.gauges = gauges;
        this.cluster = cluster;

        this.node = node;
        this.expiries = new TreeMap<>(node.expiries());
    }

    CockroachNodeScan run(boolean signedIn) {
        shake("SQL", node.sqlAddress(), TlsEndpoint.Preamble.POSTGRES).ifPresent(handshake -> {
            station.inbound = handshake.chain();
            station.asks(handshake);
        });
        if (!node.address().equals(node.sqlAddress())) {
            shake("RPC", node.address(), TlsEndpoint.Preamble.NONE)
                    .ifPresent(handshake -> station.inbound = handshake.chain());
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
    boolean flagsOldRoot() {
        List<Cert> bundle = files.getOrDefault(CertFile.CA, List.of());
        PathBuilder.Verdict verdict =
                new PathBuilder(station.inbound, bundle, scanning.horizon.now()).of(station.inbound.get(0));
        boolean old = verdict.anchored()
                && !verdict.top().isTwinOf(bundle.get(0))
                && !bundle.get(0).notBefore().isBefore(verdict.top().notBefore());
        if (old) {
            survey.flag(
                    station.inbound.get(0),
                    TrustMatrix.oldRoot(
                            node.name(),
                            verdict.top(),
                            "its ca.crt starts with a newer one",
                            "issue it a certificate from the new CA before the old one is removed"));
        }
        return old;
    }

    /** This is to be called once all nodes have been seen. A dead node's gauges are stale, and are left out. */
    void addWhatIsOnlyReported() {
        List<Cert> known = survey.certificates();
        for (LoadedCertFile file :
                loaded.stream().filter(each -> each.certificates().isEmpty()).toList()) {
            Sighting where = where(file);
            file.descriptions()
                    .forEach(each -> known.stream()
                            .filter(each::fits)
                            .findFirst()
                            .ifPresentOrElse(
                                    certificate -> survey.see(List.of(certificate), where),
                                    () -> reported(each.commonName(), each, each.notAfter(), where, RELOAD)));
        }
        if (gauges != null) {
            addClients(gauges);
        }
        if (station.serves.isEmpty()) {
            return;
        }
        expiries.forEach((name, end) -> {
            List<Cert> served = servedFrom(name);
            if (!served.isEmpty() && !served.get(0).notAfter().equals(end)) {
                survey.flag(
                        served.get(0),
                        new Finding(
                                Finding.Code.REPORT_DIFFERS,
                                Finding.Severity.WARNING,
                                "the metrics of " + node.name() + " say that " + name + " ends " + PlainText.time(end)
                                        + ", but this is what it serves",
                                "go by this date; alerts on that gauge are wrong until it catches up"));
            } else if (known.stream()
                            .noneMatch(
                                    each -> each.notAfter().equals(end) && each.isAuthority() == name.startsWith("ca"))
                    && loaded.stream().noneMatch(each -> each.file().fileName().equals(name))) {
                reported(name, null, end, survey.at(node.name(), Sighting.How.LOADED, "the gauge of " + name), RELOAD);
            }
        });
        // The gauge tells of the first CA in the bundle, which is the issuer for certain only where it is alone.
        Instant caEnd = expiries.get(CertFile.CA.fileName());
        if (caEnd != null
                && station.namedIssuers.size() == 1
                && !station.inbound.isEmpty()
                && !files.containsKey(CertFile.CA)
                && station.namedIssuers.contains(
                        station.inbound.get(station.inbound.size() - 1).issuer())) {
            survey.describe(station.inbound.get(0), seen -> seen.unseenIssuerEnd = caEnd);
        }
    }

    /** Lists the SQL clients' certificates. They are in the clients' hands, so nothing that is done on the node renews them. */
    private void addClients(NodeMetrics gauges) {
        if (gauges.hidesClients()) {
            survey.note(
                    "SQL clients sign in with certificates whose ends were not checked; the nodes report those only with the cluster setting server.child_metrics.enabled");
        }
        for (NodeMetrics.Client client : gauges.clients()) {
            reported(
                    "SQL user " + client.user()
                            + (client.virtualCluster().isEmpty() ? "" : " of " + client.virtualCluster()),
                    null,
                    client.end(),
                    survey.at(
                            node.name(), Sighting.How.LOADED, "the gauge of certificates that clients have presented"),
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
                scanning.horizon.ofEnd("it", end, remedy).stream().toList()));
    }

    private Optional<Handshake> shake(String port, String address, TlsEndpoint.Preamble preamble) {
        Optional<TlsEndpoint> listener = TlsEndpoint.parse(address, preamble).map(each -> cluster.port(node, each));
        try {
            Handshake handshake =
                    scanning.prober.certificatesAndTrust(listener.orElseThrow(() -> new ConnectionException(
                            ErrorCode.UNREACHABLE,
                            "its address is unknown, or on the node's own loopback",
                            "",
                            List.of())));
            listServed(port, address, handshake.chain(), false);
            return Optional.of(handshake);
        } catch (ConnectionException e) {
            failures.add(port + ": " + e.getMessage());
            return Optional.empty();
        }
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
        return survey.at(
                node.name(),
                Sighting.How.LOADED,
                "loaded "
                        + (isOfAnotherUser(file)
                                ? "client certificate"
                                : file.file().fileName()));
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
        CockroachDisk disk = CockroachDisk.read(cluster.hosts(), node);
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
        Optional<CertFile> kind = CertFile.named(name);
        if (kind.filter(each -> each.isAuthority()
                        && files.containsKey(each)
                        && !file.certificates().equals(files.get(each)))
                .isPresent()) {
            survey.flag(
                    file.certificates().get(0),
                    new Finding(
                            Finding.Code.DISK_DIFFERS,
                            Finding.Severity.WARNING,
                            file.source() + " on " + node.name() + " is not the bundle that it has loaded",
                            "send it SIGHUP if the file is meant"));
        }
        kind.ifPresent(each -> use(each, file.certificates(), NodeTrust.Basis.DISK));
        List<Cert> served = servedFrom(name);
        if (!served.isEmpty()) {
            ChainChecks.diskAgainstServed(survey, file, served.get(0), node.name(), "send it SIGHUP");
        }
        if (kind.equals(Optional.of(CertFile.NODE))) {
            survey.require(file.certificates().get(0), requirements(), node.identity());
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
            KeyChecks.onNode(survey, node.name(), file, key, found, verdict == KeyPermissionRule.Verdict.REFUSES);
        } else if (kind.filter(each -> !each.isAuthority()).isPresent()) {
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
            station.roots.addAll(certificates);
            station.rootsFrom = from;
        }
    }

    /** A node dials with client.node.crt where it has one, and verifies diallers by ca-client.crt likewise. */
    private void directions() {
        station.clientRoots = files.get(CertFile.CLIENT_CA);
        if (station.clientRoots == null && node.expiries().containsKey(CertFile.CLIENT_CA.fileName())) {
            station.clientRoots = List.of();
        }
        station.outbound =
                hasOwnClientCertificate() ? files.getOrDefault(CertFile.NODE_CLIENT, List.of()) : station.inbound;
        if (!station.outbound.isEmpty()) {
            Cert leaf = station.outbound.get(0);
            station.dials = new NodeTrust.Use("RPC", leaf.sha256(), false);
            survey.require(leaf, CertRequirements.ofDialler("a CockroachDB node", "node"), node.identity());
        }
        station.inbound.stream().limit(1).forEach(leaf -> survey.require(leaf, requirements(), node.identity()));
    }

    private CertRequirements requirements() {
        return CertRequirements.cockroachNode(
                node.host().isEmpty() ? List.of() : List.of(node.host()),
                !hasOwnClientCertificate(),
                Finding.Severity.CRITICAL);
    }

    private boolean hasOwnClientCertificate() {
        return files.containsKey(CertFile.NODE_CLIENT) || node.expiries().containsKey(CertFile.NODE_CLIENT.fileName());
    }

    /** Returns the chain that a port showed of the file with this name, or nothing if no port serves that file. */
    private List<Cert> servedFrom(String name) {
        if (name.equals(CertFile.NODE.fileName())) {
            return station.inbound;
        }
        return name.equals(CertFile.UI.fileName()) ? onHttp : List.of();
    }
}
