package dev.keyturn.app.certificates;

import static java.util.Objects.requireNonNull;

import dev.keyturn.app.clusters.Clusters;
import dev.keyturn.app.wiring.Wiring;
import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Cancellation;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Secret;
import dev.keyturn.base.file.InputFiles;
import dev.keyturn.cert.authority.Authorities;
import dev.keyturn.cert.authority.Authority;
import dev.keyturn.cert.authority.SignedCertificates;
import dev.keyturn.cert.inventory.ExpiryThresholds;
import dev.keyturn.cert.inventory.Inventory;
import dev.keyturn.cert.inventory.InventoryItem;
import dev.keyturn.cert.inventory.LastScans;
import dev.keyturn.cert.inventory.ScanResult;
import dev.keyturn.cert.inventory.scan.ClusterCertScan;
import dev.keyturn.cert.inventory.scan.ScanContext;
import dev.keyturn.cert.inventory.scan.TargetScan;
import dev.keyturn.cert.inventory.source.ScanTarget;
import dev.keyturn.cert.inventory.source.WatchList;
import dev.keyturn.cert.inventory.source.WatchList.Watched;
import dev.keyturn.cert.rollover.Rollover;
import dev.keyturn.cluster.live.LiveCluster;
import dev.keyturn.cluster.saved.Cluster;
import dev.keyturn.net.FanOut;
import dev.keyturn.net.TlsEndpoint;
import dev.keyturn.pki.file.CertificateFile;
import dev.keyturn.pki.file.Certificates;
import dev.keyturn.pki.path.PathBuilder;
import dev.keyturn.pki.x509.Cert;
import dev.keyturn.store.Preferences;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Scans the clusters and the watched targets for what expires, and keeps the last result. */
public record ExpiryScans(Wiring wiring, Preferences preferences, Clusters clusters) {
    private static final String WATCHED = "";

    /** Returns the result of the last scans, and makes no connection. */
    public Inventory last() {
        ExpiryThresholds now = new ExpiryThresholds(wiring.clock().instant(), ExpiryThresholds.USUAL);
        return Inventory.of(preferences.read(LastScans.FILE).only(scopes()).aged(now));
    }

    /**
     * Scans one cluster or, given none, everything.
     *
     * @param at the time to judge by, or null for now. A scan that is judged at another time or by another horizon is not kept
     */
    public Inventory scan(
            @Nullable String cluster,
            @Nullable Instant at,
            Duration within,
            Consumer<ScanContext.Progress> progress,
            Cancellation cancellation) {
        ExpiryThresholds horizon =
                new ExpiryThresholds(at == null ? wiring.clock().instant() : at, within);
        ScanContext scanning = new ScanContext(wiring.environment(), wiring.timeout(), horizon, progress, cancellation);
        List<String> scopes = cluster == null ? scopes() : List.of(Clusters.choose(preferences, cluster));
        List<ScanResult> scans = new ArrayList<>(FanOut.map(
                scopes.stream().filter(scope -> !scope.equals(WATCHED)).toList(), name -> scanCluster(name, scanning)));
        if (scopes.contains(WATCHED)) {
            scans.add(scanWatched(scans, scanning));
        }
        cancellation.check();
        if (scans.stream().anyMatch(scan -> !scan.unchecked().isEmpty())) {
            LastScans before = preferences.read(LastScans.FILE);
            scans.replaceAll(scan -> before.completed(scan, within));
        }
        if (at == null && within.equals(ExpiryThresholds.USUAL)) {
            preferences.change(LastScans.FILE, last -> last.with(scans).only(scopes()));
        }
        return Inventory.of(scans);
    }

    public WatchList watched() {
        return preferences.get(WatchList.SECTION);
    }

    /**
     * Adds targets to every later scan, or none of them if one is a file without a certificate. A password is not kept,
     * so of a file that needs one the certificates are copied, as they are of pasted text.
     */
    public void watch(List<ScanTarget> targets, List<Secret> passwords) {
        add(targets.stream().map(target -> watched(target, passwords)).toList());
    }

    /** Adds roots for judging the watched targets. No connection ever relies on them. */
    public void trust(List<Cert> roots) {
        add(roots.stream()
                .map(root -> new Watched("trusted root " + nameOf(root), root.pem(), true, null))
                .toList());
    }

    private void add(List<Watched> added) {
        preferences.update(draft -> {
            draft.change(WatchList.SECTION, list -> list.with(added));
            wiring.log(draft, null, "watch-added", "Began to watch " + PlainText.few(new WatchList(added).targets()));
        });
    }

    /** Each is a target, or the start of the fingerprint of a certificate that Keyturn has signed. */
    public void unwatch(List<String> typed) {
        Set<String> unregistered = new HashSet<>();
        preferences.update(draft -> {
            Set<String> known = Set.copyOf(draft.get(WatchList.SECTION).targets());
            List<String> others = new ArrayList<>();
            for (String each : typed) {
                String prefix = each.replace(":", "").toLowerCase(Locale.ROOT);
                List<SignedCertificates.Entry> gone = SignedCertificates.remove(
                        draft, leaf -> prefix.length() >= 8 && leaf.sha256().startsWith(prefix));
                gone.forEach(entry -> unregistered.add(entry.chain().get(0).sha256()));
                if (gone.isEmpty()) {
                    others.add(each);
                }
            }
            List<String> targets = others.stream()
                    .map(each -> known.contains(each) ? each : nameOf(ScanTarget.parse(each)))
                    .toList();
            for (String target : targets) {
                if (!known.contains(target)) {
                    throw new BadInputException(
                            target + " is not being watched",
                            "'keyturn cert watch' lists what is; a certificate that Keyturn signed goes by at least 8 digits of its fingerprint");
                }
            }
            draft.change(WatchList.SECTION, list -> list.without(targets));
            wiring.log(draft, null, "watch-removed", "Stopped watching " + PlainText.few(typed));
        });
        preferences.change(LastScans.FILE, last -> last.only(clusters.names()).without(unregistered));
    }

    private ScanResult scanCluster(String name, ScanContext scanning) {
        try (LiveCluster live = clusters.open(name)) {
            return ClusterCertScan.run(
                    live,
                    SignedCertificates.all(preferences),
                    Rollover.course(preferences, name).retired(),
                    scanning);
        }
    }

    /** The clusters' roots are trusted too, since an address may be one of a cluster's, or share its CA. */
    private ScanResult scanWatched(List<ScanResult> ofClusters, ScanContext scanning) {
        WatchList list = watched();
        Stream<Cert> clusterRoots = ofClusters.stream()
                .flatMap(scan -> scan.items().stream())
                .filter(item -> item.kind() == InventoryItem.Kind.AUTHORITY
                        && requireNonNull(item.standing()).trusted()
                        && item.standing().above().isEmpty())
                .flatMap(item -> item.certificate().stream());
        List<SignedCertificates.Entry> signed = signedOutsideClusters();
        Stream<Cert> ownRoots = preferences.get(Authorities.SECTION).all().stream()
                .map(Authority::top)
                .filter(root -> signed.stream().anyMatch(entry -> PathBuilder.leadsTo(entry.chain(), List.of(root))));
        List<Cert> roots = Stream.of(clusterRoots, list.roots().stream(), ownRoots)
                .flatMap(each -> each)
                .toList();
        List<ScanTarget> targets = Stream.concat(
                        list.all().stream(),
                        signed.stream().map(entry -> new Watched(entry.label(), entry.chainPem(), false, null)))
                .map(Watched::toTarget)
                .toList();
        ScanResult scan = new TargetScan(targets, null, roots, List.of(), null, null).run(scanning);
        return scan.withUnchecked(Stream.concat(scan.unchecked().stream(), list.outdated().stream())
                .toList());
    }

    /** Returns the registered certificates of CAs that no cluster trusts or has dropped. */
    private List<SignedCertificates.Entry> signedOutsideClusters() {
        List<SignedCertificates.Entry> all = SignedCertificates.all(preferences);
        if (all.isEmpty()) {
            return all;
        }
        List<Cert> ofClusters = new ArrayList<>();
        for (Cluster cluster : clusters.directory().all()) {
            ofClusters.addAll(Certificates.split(cluster.caPem()));
            ofClusters.addAll(Rollover.course(preferences, cluster.name()).retired());
        }
        List<Cert> own = preferences.get(Authorities.SECTION).all().stream()
                .map(Authority::top)
                .toList();
        return all.stream()
                .filter(entry ->
                        !PathBuilder.leadsTo(entry.chain(), ofClusters) && PathBuilder.leadsTo(entry.chain(), own))
                .toList();
    }

    /** Returns whether there is anything to scan besides the clusters. */
    private boolean watchesAny() {
        return !watched().all().isEmpty() || !signedOutsideClusters().isEmpty();
    }

    private List<String> scopes() {
        return Stream.concat(clusters.names().stream(), watchesAny() ? Stream.of(WATCHED) : Stream.of())
                .toList();
    }

    private static Watched watched(ScanTarget target, List<Secret> passwords) {
        if (target instanceof ScanTarget.Given given) {
            List<Cert> pasted = CertificateFile.read(given.content(), given.name(), passwords)
                    .requireCertificates();
            return new Watched("copy of " + nameOf(pasted.get(0)), Certificates.join(pasted), false, null);
        }
        if (target instanceof ScanTarget.Place place && Files.isDirectory(place.path()) && !passwords.isEmpty()) {
            throw new BadInputException(
                    "a password is not kept, so it cannot serve the folder " + place.path(),
                    "name the files that need it, and watch the folder without it");
        }
        if (target instanceof ScanTarget.Place place && !Files.isDirectory(place.path())) {
            byte[] content = InputFiles.read(place.path());
            String source = place.path().toString();
            if (CertificateFile.read(content, source).certificates().isEmpty()) {
                String pem = Certificates.join(
                        CertificateFile.read(content, source, passwords).requireCertificates());
                return new Watched("copy of " + nameOf(target), pem, false, WatchList.Original.of(place.path()));
            }
        }
        return new Watched(nameOf(target), null, false, null);
    }

    private static String nameOf(Cert certificate) {
        return certificate.name() + " (" + certificate.sha256().substring(0, 8) + ")";
    }

    private static String nameOf(ScanTarget target) {
        if (target instanceof ScanTarget.Port port) {
            return (port.listener().preamble() == TlsEndpoint.Preamble.POSTGRES ? "postgresql://" : "")
                    + port.listener();
        }
        return target instanceof ScanTarget.Place place
                ? place.path().toAbsolutePath().normalize().toString()
                : ((ScanTarget.Given) target).name();
    }
}
