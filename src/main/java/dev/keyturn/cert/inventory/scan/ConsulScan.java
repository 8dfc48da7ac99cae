package dev.keyturn.cert.inventory.scan;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.NotChecked;
import dev.keyturn.cert.inventory.ExpiryThresholds;
import dev.keyturn.cert.inventory.Finding;
import dev.keyturn.cert.inventory.Finding.Severity;
import dev.keyturn.cert.inventory.InventoryItem;
import dev.keyturn.cert.inventory.Sighting;
import dev.keyturn.cert.inventory.check.TrustMatrix;
import dev.keyturn.cluster.disk.AgentRoster;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.consul.acl.AclToken;
import dev.keyturn.consul.client.Permission;
import dev.keyturn.consul.tls.ConnectCa;
import dev.keyturn.net.Endpoint;
import dev.keyturn.pki.file.CertifiedKey;
import dev.keyturn.pki.x509.Cert;
import dev.keyturn.token.inventory.ListedToken;
import dev.keyturn.token.inventory.TokenList;
import dev.keyturn.token.inventory.TokenNotes;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;

/** Finds a Consul federation's CAs, what its agents serve, and its tokens' expiries. It only reads, and mints nothing. */
final class ConsulScan extends ClusterCertScan {
    /** A token that lasts no longer than this is made for one job, and expected to run out. */
    private static final Duration SHORT_LIVED_TOKEN = Duration.ofDays(7);

    private final ConsulCluster cluster;

    ConsulScan(ConsulCluster cluster, ScanContext scanning) {
        super(cluster.saved(), cluster.hosts(), scanning);
        this.cluster = cluster;
    }

    @Override
    void collect() {
        CertifiedKey own = cluster.saved().clientCertificate();
        if (own != null) {
            survey.see(
                    own.chain().stream().map(Cert::of).toList(),
                    survey.at("", Sighting.How.SAVED, "Keyturn's client certificate"));
        }
        try {
            agents();
            tokens();
        } catch (Cancellation.CancelledException e) {
            throw e;
        } catch (KeyturnException e) {
            List<Node> known = AgentRoster.during(e, cluster, List.of()).nodes();
            survey.skip(
                    "",
                    "only its addresses" + (known.isEmpty() ? "" : " and the nodes that were known before")
                            + " were looked at: " + e.messageAndHint());
            scan(known, Node::name, Map.of());
        }
    }

    private void agents() {
        List<String> datacenters = cluster.catalog().datacenters();
        List<Node> members = new ArrayList<>(cluster.members());
        if (members.isEmpty()
                || !cluster.lacking(List.of(Permission.read("node", ""))).isEmpty()) {
            survey.skip("agents", "found only in part: Keyturn's token lacks node:read for all names");
        }
        cluster.blindSpots().enterprise().ifPresent(gap -> survey.skip(gap.source(), gap.message()));
        Map<String, ConnectCa> connect = new HashMap<>();
        for (String datacenter : datacenters) {
            try {
                connect.put(datacenter, published(datacenter, datacenters.size() > 1));
            } catch (KeyturnException e) {
                survey.skip(datacenter, e.messageAndHint());
            }
        }
        // An expired certificate may be just what cuts a datacenter off, and gossip still tells where its servers are.
        for (NotChecked silent : cluster.silentDatacenters()) {
            survey.skip(silent.source(), "its clients were not found: " + silent.message());
            members.addAll(cluster.routed(cluster.catalog().wanMembers().stream()
                    .filter(each -> each.datacenter().equals(silent.source()))
                    .toList()));
        }
        scan(members, node -> datacenters.size() > 1 ? node.id().toString() : node.name(), connect);
    }

    private void scan(List<Node> members, Function<Node, String> naming, Map<String, ConnectCa> connect) {
        List<AgentScan> scans = scanning.each(members, node -> {
            ConnectCa ca = connect.getOrDefault(node.id().datacenter(), new ConnectCa("", List.of()));
            return new AgentScan(cluster, this, node, naming.apply(node), ca).run();
        });
        TrustMatrix.check(survey, scans.stream().map(scan -> scan.nodeTls).toList());
        addresses(address -> scans.stream().noneMatch(scan -> scan.isAt(address)));
    }

    private ConnectCa published(String datacenter, boolean named) {
        ConnectCa ca = cluster.catalog().connectCa(datacenter);
        String of = named ? " of " + datacenter : "";
        for (ConnectCa.Root root : ca.roots()) {
            survey.see(
                    root.certificate(), publishedAs((root.active() ? "the active" : "an old") + " Connect root" + of));
            List<Cert> intermediates = new ArrayList<>();
            for (Cert each : root.intermediates().certificates()) {
                boolean cross = each.hasTwinIn(ca.anchors());
                survey.see(
                        List.of(each),
                        publishedAs((cross ? "a Connect cross-signature" : "a Connect intermediate") + of));
                if (cross || !root.active()) {
                    survey.describe(each, seen -> seen.automatic = true);
                } else {
                    intermediates.add(each);
                }
            }
            root.intermediates().problems().forEach(problem -> survey.skip(datacenter, problem.messageAndHint()));
            for (Cert each : root.certificate().certificates()) {
                survey.describe(each, root.active() ? seen -> seen.signing = true : seen -> seen.automatic = true);
            }
            // Services' leaves are never seen. Of the intermediates, all but the newest have been replaced.
            intermediates.stream()
                    .max(Comparator.comparing(Cert::notAfter))
                    .ifPresent(newest -> survey.describe(newest, seen -> seen.signing = true));
        }
        survey.trust(ca.anchors());
        return ca;
    }

    private void addresses(Predicate<Endpoint> wanted) {
        probe(wanted.and(Endpoint::tls)).forEach(silent -> survey.skip(silent.source(), silent.message()));
    }

    private void tokens() {
        try {
            TokenList.read(cluster, TokenNotes.NONE).all().stream()
                    .map(ListedToken::token)
                    .forEach(token -> token.expires().ifPresent(end -> survey.add(item(token, end))));
        } catch (KeyturnException e) {
            survey.skip("tokens", e.messageAndHint());
        }
    }

    private InventoryItem item(AclToken token, Instant end) {
        Instant start = token.created().orElse(end);
        Optional<Finding> near = survey.horizon.ofEnd("it", end, "rotate it, unless whatever has it fetches its own");
        boolean asked = !survey.horizon.within().equals(ExpiryThresholds.USUAL)
                && token.authMethod().isEmpty();
        Optional<Finding> finding = Duration.between(start, end).compareTo(SHORT_LIVED_TOKEN) > 0 || asked
                ? near
                : near.filter(each -> token.authMethod().isEmpty() && survey.horizon.isOverdue(start, end))
                        .map(each -> each.withSeverity(each.severity().atMost(Severity.WARNING)));
        return new InventoryItem(
                "token:" + cluster.name() + ":" + token.accessor(),
                InventoryItem.Kind.TOKEN,
                token.title(),
                null,
                null,
                start,
                end,
                token.accessor(),
                null,
                List.of(publishedAs("its ACL tokens")),
                finding.stream().toList());
    }
}
