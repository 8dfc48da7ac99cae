package dev.keyturn.app.clusters;

import dev.keyturn.app.wiring.Wiring;
import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Cancellation;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Secret;
import dev.keyturn.cert.inventory.LastScans;
import dev.keyturn.cert.journal.CertRotations;
import dev.keyturn.cluster.live.CockroachCluster;
import dev.keyturn.cluster.live.ConnectionReport;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.cluster.live.ConsulConnections;
import dev.keyturn.cluster.live.KnownNodes;
import dev.keyturn.cluster.live.LiveCluster;
import dev.keyturn.cluster.live.NodeMemory;
import dev.keyturn.cluster.route.HostAccess;
import dev.keyturn.cluster.route.HostRule;
import dev.keyturn.cluster.route.HostRules;
import dev.keyturn.cluster.route.StolenNodes;
import dev.keyturn.cluster.saved.Cluster;
import dev.keyturn.cluster.saved.ClusterDirectory;
import dev.keyturn.cluster.saved.ConsulSection;
import dev.keyturn.cluster.saved.SavedCockroach;
import dev.keyturn.cluster.saved.SavedConsul;
import dev.keyturn.ghost.GhostCounts;
import dev.keyturn.gossip.GossipRotation;
import dev.keyturn.join.token.JoinRecords;
import dev.keyturn.net.Attempt;
import dev.keyturn.net.Endpoint;
import dev.keyturn.procedure.Journals;
import dev.keyturn.schedule.saved.Schedule;
import dev.keyturn.store.Preferences;
import dev.keyturn.store.Sections;
import dev.keyturn.store.Transaction;
import dev.keyturn.token.edit.TokenEdit;
import dev.keyturn.token.inventory.OwnTokenRecords;
import dev.keyturn.token.inventory.TokenNotes;
import dev.keyturn.token.journal.RotationRecords;
import dev.keyturn.token.search.TokenMaps;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Adds, tests, changes and removes saved clusters. All that it changes on a cluster is to delete tokens of Keyturn's own that it replaces. */
public record Clusters(Wiring wiring, Preferences preferences) {

    /** Returns the Consul clusters alone. */
    public ConsulSection saved() {
        return preferences.get(ConsulSection.SECTION);
    }

    public ClusterDirectory directory() {
        return ClusterDirectory.of(preferences);
    }

    public List<String> names() {
        return directory().names();
    }

    /** Returns this name if a cluster of any kind has it or, given none, the name of the only cluster. */
    public String choose(@Nullable String name) {
        return choose(preferences, name);
    }

    public static String choose(Sections sections, @Nullable String name) {
        return ClusterDirectory.of(sections).choose(name).name();
    }

    /** Throws the named failure unless an address answers and any login works. The cluster need not be saved. */
    public CockroachCluster.Discovery test(SavedCockroach cluster) {
        try (CockroachCluster live = connect(cluster, List.of())) {
            CockroachCluster.Discovery found = live.discover();
            return found.awaitsInit() ? found : found.requireConnected();
        }
    }

    /** Tests the connection and changes nothing. The cluster need not be saved. */
    public ConnectionReport test(SavedConsul cluster, boolean withAgents) {
        try (ConsulCluster live = connect(cluster)) {
            return ConnectionReport.test(live, withAgents);
        }
    }

    /** Saves a new cluster, once a connection has worked and, unless it is to be read-only, can write ACLs. */
    public ConnectionReport add(SavedConsul cluster, boolean readOnly) {
        return save(null, cluster, readOnly, Cancellation.never());
    }

    /** Adds the cluster or, given the one that was edited into it, changes that. */
    public ConnectionReport save(
            @Nullable SavedConsul before, SavedConsul cluster, boolean readOnly, Cancellation cancellation) {
        return before == null
                ? add(cluster, () -> admit(cluster, readOnly), cancellation)
                : update(before, cluster, readOnly, cancellation);
    }

    /** Adds or changes the cluster, once a connection has worked. */
    public CockroachCluster.Discovery save(SavedCockroach cluster, boolean isNew, Cancellation cancellation) {
        if (isNew) {
            return add(cluster, () -> test(cluster), cancellation);
        }
        CockroachCluster.Discovery found = test(cluster);
        new ClusterNodesConnector(wiring, preferences).requireSameCluster(cluster);
        preferences.update(draft -> {
            cancellation.check();
            forgetNodesIfMoved(draft, cluster);
            cluster.saveIn(draft);
            wiring.log(draft, cluster.name(), "cluster-changed", "Changed the connection");
        });
        rememberNodes(cluster.name());
        return found;
    }

    private <R> R add(Cluster cluster, Supplier<R> test, Cancellation cancellation) {
        directory().requireFreeName(cluster.name());
        R report = test.get();
        preferences.update(draft -> {
            cancellation.check();
            insert(draft, cluster);
        });
        rememberNodes(cluster.name());
        return report;
    }

    /**
     * Saves a cluster that cannot be tested now, with nodes that are written as {@code NAME=ADDRESS}. Each procedure still checks that it reaches its own cluster.
     */
    public KnownNodes saveOffline(Cluster cluster, boolean isNew, List<String> nodes) {
        preferences.update(draft -> {
            if (isNew) {
                insert(draft, cluster);
            } else if (!ClusterDirectory.of(draft).choose(cluster.name()).equals(cluster)) {
                requireSameTokens(draft, cluster);
                cluster.saveIn(draft);
                wiring.log(draft, cluster.name(), "cluster-changed", "Changed the connection without a test");
            }
            KnownNodes known = KnownNodes.of(draft, cluster.name()).withTyped(cluster, nodes);
            draft.put(KnownNodes.TABLE, cluster.name(), known);
        });
        return KnownNodes.of(preferences, cluster.name());
    }

    private void insert(Transaction draft, Cluster cluster) {
        ClusterDirectory.of(draft).requireFreeName(cluster.name());
        cluster.saveIn(draft);
        wiring.log(
                draft,
                cluster.name(),
                "cluster-added",
                "Added the cluster at " + cluster.addresses().get(0));
    }

    /** Other addresses may be another cluster's. */
    private static void forgetNodesIfMoved(Transaction draft, Cluster edited) {
        if (!ClusterDirectory.of(draft).choose(edited.name()).addresses().equals(edited.addresses())) {
            draft.remove(KnownNodes.TABLE, edited.name());
        }
    }

    /** A connection remembers the nodes that it has listed. */
    private void rememberNodes(String name) {
        try (LiveCluster live = open(name)) {
            Attempt.of(() -> live.<Object>match(ConsulCluster::members, CockroachCluster::discover));
        }
    }

    /** Changes how a cluster is reached. Its holders and rotations stay, so it must remain their cluster. */
    public ConnectionReport update(
            SavedConsul before, SavedConsul edited, boolean readOnly, Cancellation cancellation) {
        // A rotation may have replaced the token while the form was open.
        UnaryOperator<SavedConsul> merged = present -> edited.withTokens(
                edited.token().equals(before.token()) && edited.tokenCommand() == null
                        ? present.token()
                        : edited.token(),
                Objects.equals(edited.agentToken(), before.agentToken()) ? present.agentToken() : edited.agentToken());
        SavedConsul present = saved().choose(before.name());
        SavedConsul after = merged.apply(present);
        ConnectionReport report = admit(after, readOnly);
        new ClusterNodesConnector(wiring, preferences).requireSameCluster(after);
        OwnTokenCleanup own = new OwnTokenCleanup(this, preferences.get(OwnTokenRecords.SECTION), present, after);
        preferences.update(draft -> {
            cancellation.check();
            new RotationRecords(draft)
                    .all().stream()
                            .filter(rotation -> rotation.cluster().equals(before.name()) && !rotation.isErased())
                            .forEach(rotation -> rotation.requireSameCluster(report.identity()));
            forgetNodesIfMoved(draft, edited);
            draft.change(
                    ConsulSection.SECTION, clusters -> clusters.with(merged.apply(clusters.choose(before.name()))));
            own.track(draft);
            String what = edited.token().equals(before.token()) ? "the connection" : "the connection and its token";
            wiring.log(draft, edited.name(), "cluster-changed", "Changed " + what);
        });
        rememberNodes(edited.name());
        return report.with(own.delete());
    }

    /** Forgets the cluster with its credential, host access, holders, join tokens and rotations. An unfinished rotation prevents it. */
    public void remove(String name) {
        preferences.update(draft -> {
            Cluster cluster = ClusterDirectory.of(draft).choose(name);
            draft.change(GhostCounts.SECTION, counts -> counts.without(name));
            JoinRecords.remove(draft, token -> token.cluster().equals(name));

            requireSettled(draft, name);
            CertRotations.removeCluster(draft, name);
            draft.change(OwnTokenRecords.SECTION, adoptions -> adoptions.with(name, null));
            ClusterDirectory.remove(draft, name);
            draft.remove(KnownNodes.TABLE, name);
            TokenNotes.replace(draft, name, Map.of());
            draft.change(HostRules.SECTION, rules -> rules.replacing(name, List.of()));
            RotationRecords.removeCluster(draft, name);
            TokenEdit.removeCluster(draft, name);
            draft.remove(StolenNodes.TABLE, name);
            Schedule.removeCluster(draft, name);
            GossipRotation.removeCluster(draft, name);
            Endpoint first = cluster.addresses().get(0);
            wiring.log(draft, name, "cluster-removed", "Removed the cluster at " + first);
        });
        preferences.change(TokenMaps.FILE, maps -> maps.without(name));
        preferences.change(
                LastScans.FILE,
                last -> last.only(Stream.concat(names().stream(), Stream.of("")).toList()));
    }

    /** Returns the saved token, and records that it was given out. */
    public Secret revealCredential(String name) {
        SavedConsul cluster = saved().choose(name);
        if (cluster.token().isEmpty()) {
            throw new KeyturnException(
                    ErrorCode.NO_CREDENTIAL,
                    "no token is saved for " + name,
                    cluster.tokenCommand() == null ? "" : "its command fetches one each time");
        }
        preferences.update(
                draft -> wiring.log(draft, name, "secret-revealed", "Gave out the secret that Keyturn signs in with"));
        return cluster.token();
    }

    /** Opens a saved cluster of any kind. */
    public LiveCluster open(String name) {
        return open(name, hostsOf(name));
    }

    LiveCluster open(String name, List<HostRule> hosts) {
        return directory()
                .choose(name)
                .match(
                        consul -> connect(consul, () -> saved().choose(name), Duration.ZERO, hosts),
                        cockroach -> connect(cockroach, hosts));
    }

    /** Opens a cluster with exactly these settings, which need not be saved. */
    LiveCluster open(Cluster edited) {
        return edited.match(this::connect, cockroach -> connect(cockroach, hostsOf(edited.name())));
    }

    ConsulCluster connect(SavedConsul cluster) {
        return connect(cluster, () -> cluster, Duration.ZERO, hostsOf(cluster.name()));
    }

    public CockroachCluster connect(SavedCockroach cluster, List<HostRule> hosts) {
        return new CockroachCluster(
                cluster,
                wiring.timeout(),
                wiring.hostAccess(cluster, hosts, preferences),
                new NodeMemory(preferences, cluster));
    }

    public OwnTokenRotation ownTokens(ConsulCluster live) {
        return new OwnTokenRotation(
                live, wiring, preferences, wiring.workstation().whoAmI());
    }

    public ConsulCluster connect(String name, Duration patience) {
        return connect(saved().choose(name), () -> saved().choose(name), patience, hostsOf(name));
    }

    private List<HostRule> hostsOf(String cluster) {
        return preferences.get(HostRules.SECTION).of(cluster);
    }

    private ConsulCluster connect(
            SavedConsul cluster, Supplier<SavedConsul> latest, Duration patience, List<HostRule> hosts) {
        LiveCredential credential = new LiveCredential(cluster, latest, preferences, wiring.workstation());
        HostAccess access = wiring.hostAccess(cluster, hosts, preferences);

        return new ConsulCluster(new ConsulConnections(
                cluster, credential, wiring.timeout(), patience, wiring.writes(), access, preferences));
    }

    private ConnectionReport admit(SavedConsul cluster, boolean readOnly) {
        ConnectionReport report = test(cluster, false);
        if (!readOnly) {
            report.requireAclWrite();
        }
        return report;
    }

    public static void requireSettled(Sections sections, String name) {
        Journals.firstUnfinishedOn(sections, name).ifPresent(open -> {
            throw new KeyturnException(
                    ErrorCode.ROTATION_UNFINISHED,
                    "rotation " + open + " on " + name + " is unfinished",
                    "resume it, roll it back or forget it first");
        });
    }

    /** Has Keyturn work with a node whose key was stolen again, since a clean machine has its name now. */
    public void markReplaced(String cluster, String node) {
        preferences.update(draft -> {
            if (!StolenNodes.release(draft, cluster, node)) {
                throw new BadInputException("no key of '" + node + "' is known to be stolen", "check the name");
            }
            wiring.log(draft, cluster, "node-replaced", "A clean machine has the name " + node + " now");
        });
    }

    /** Replacing a token deletes those that Keyturn had made for itself, which takes the cluster. */
    private static void requireSameTokens(Sections sections, Cluster edited) {
        if (edited instanceof SavedConsul next
                && !OwnTokenRotation.secretsOf(
                                sections.get(ConsulSection.SECTION).choose(next.name()))
                        .equals(OwnTokenRotation.secretsOf(next))) {
            throw new BadInputException(
                    "another token cannot be saved without a test",
                    "change it once the cluster answers; mending the nodes needs none");
        }
    }
}
