package dev.keyturn.cert.inventory.check;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.NotChecked;
import dev.keyturn.cert.inventory.ExpiryThresholds;
import dev.keyturn.cert.inventory.Finding;
import dev.keyturn.cert.inventory.InventoryItem;
import dev.keyturn.cert.inventory.NodeTrust;
import dev.keyturn.cert.inventory.ScanResult;
import dev.keyturn.cert.inventory.Sighting;
import dev.keyturn.cockroach.NodeIdentity;
import dev.keyturn.pki.file.CertificateFile;
import dev.keyturn.pki.path.PathBuilder;
import dev.keyturn.pki.path.PathBuilder.Verdict;
import dev.keyturn.pki.x509.Cert;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gathers what the sources of one scope see, and judges it at the end. It is safe for many threads. */
public final class ScanCollector {
    public final String scope;
    public final ExpiryThresholds horizon;
    public final Cancellation cancellation;

    final Map<Cert, Seen> seen = new LinkedHashMap<>();
    final Set<Cert> anchors = new HashSet<>();
    private final Map<String, InventoryItem> dated = new LinkedHashMap<>();
    private final List<NodeTrust> nodes = new ArrayList<>();
    private final List<ScanResult.KeyNote> keys = new ArrayList<>();
    private final List<NotChecked> unchecked = new ArrayList<>();
    private final Set<String> notes = new LinkedHashSet<>();

    /** Holds all that is known about one certificate besides its content. */
    public static final class Seen {
        final Set<Sighting> sightings = new LinkedHashSet<>(2);
        final List<Finding> findings = new ArrayList<>(0);
        /** It has these jobs, or is meant for them. */
        final Set<CertRequirements> jobs = new LinkedHashSet<>(0);

        /** This tells whether its owner renews it, and is null where nothing says. */
        public @Nullable Boolean automatic;
        /** It is a CA that signs from now on, whether or not anything that it signed was seen. */
        public boolean signing;

        /** This holds what each port sent along with this leaf. */
        final Map<Sighting, List<Cert>> servedWith = new LinkedHashMap<>(0);

        /** This is the end that a node reports for its CA, where Keyturn does not have that CA. */
        public @Nullable Instant unseenIssuerEnd;
    }

    public ScanCollector(String scope, ExpiryThresholds horizon, Cancellation cancellation) {
        this.scope = scope;
        this.horizon = horizon;
        this.cancellation = cancellation;
    }

    public Sighting at(String node, Sighting.How how, String place) {
        return new Sighting(scope, node, how, place);
    }

    public synchronized void see(Collection<Cert> certificates, Sighting where) {
        certificates.forEach(
                each -> seen.computeIfAbsent(each, key -> new Seen()).sightings.add(where));
    }

    /** Records a file's certificates, and whatever in it is damaged. */
    public void see(CertificateFile file, Sighting where) {
        see(file.certificates(), where);
        file.problems().forEach(problem -> skip(where.node(), problem.messageAndHint()));
    }

    /** Trusts them without listing them. */
    public synchronized void trust(Collection<Cert> roots) {
        anchors.addAll(roots);
    }

    /** Returns a builder of paths among all that has been seen and trusted so far. */
    synchronized PathBuilder paths() {
        return new PathBuilder(seen.keySet(), anchors, horizon.now());
    }

    /** Returns the best path by the standard's rules for a client that has only the roots and what a port sent. */
    Verdict asClientSees(Cert leaf, List<Cert> sent) {
        return new PathBuilder(sent, anchors, horizon.now()).byStandard(leaf);
    }

    Seen known(Cert certificate) {
        return requireNonNull(seen.get(certificate));
    }

    boolean isCluster() {
        return !scope.isEmpty();
    }

    public synchronized List<Cert> certificates() {
        return List.copyOf(seen.keySet());
    }

    /** Changes what is known of a certificate, which must have been seen. */
    public synchronized void describe(Cert certificate, Consumer<Seen> change) {
        change.accept(known(certificate));
    }

    public void flag(Cert certificate, Finding finding) {
        describe(certificate, each -> each.findings.add(finding));
    }

    public void require(Cert leaf, CertRequirements job) {
        require(leaf, job, NodeIdentity.UNKNOWN);
    }

    /** What the job asks of the leaf is checked now, and what it asks of its path at the end. */
    public void require(Cert leaf, CertRequirements job, NodeIdentity identity) {
        describe(leaf, each -> {
            each.findings.addAll(job.check(leaf, identity));
            each.jobs.add(job);
        });
    }

    public synchronized void add(InventoryItem item) {
        dated.merge(item.id(), item, InventoryItem::merged);
    }

    synchronized void add(NodeTrust node) {
        nodes.add(node);
    }

    public synchronized void add(ScanResult.KeyNote key) {
        keys.add(key);
    }

    public synchronized void note(String note) {
        notes.add((scope.isEmpty() ? "" : scope + ": ") + note);
    }

    /** Records something that could not be checked: a node, a part of the cluster, or a target. */
    public synchronized void skip(String what, String why) {
        String source = Stream.of(scope, what).filter(each -> !each.isEmpty()).collect(joining("/"));
        unchecked.add(new NotChecked(source, why));
    }

    /** A cluster's trust is always stated. Files judged by the system's roots may well have a private CA that nobody named. */
    public synchronized ScanResult conclude(boolean trustStated) {
        List<InventoryItem> items = new ArrayList<>(new CertificateChecks(this, trustStated).items());
        items.addAll(dated.values());
        nodes.sort(Comparator.comparing(NodeTrust::node));
        unchecked.sort(Comparator.comparing(NotChecked::source));
        List<NotChecked> gaps = unchecked.stream().distinct().toList();
        return new ScanResult(
                scope, horizon.now(), items, List.copyOf(nodes), List.copyOf(keys), gaps, List.copyOf(notes));
    }
}
