package dev.keyturn.workspace;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.ConnectionReport;
import dev.keyturn.cluster.ConsulCluster;
import dev.keyturn.cluster.HostRule;
import dev.keyturn.cluster.HostRules;
import dev.keyturn.cluster.LoanLedger;
import dev.keyturn.cluster.SavedCluster;
import dev.keyturn.cluster.SavedClusters;
import dev.keyturn.cluster.SavedCockroach;
import dev.keyturn.cluster.SavedCockroaches;
import dev.keyturn.enrollment.Enrolments;
import dev.keyturn.enrollment.JoinRecords;
import dev.keyturn.ghosts.GhostCounts;
import dev.keyturn.inventory.LastScans;
import dev.keyturn.net.Endpoint;
import dev.keyturn.preferences.Draft;
import dev.keyturn.preferences.Preferences;
import dev.keyturn.preferences.Sections;
import dev.keyturn.procedure.Activity;
import dev.keyturn.renewal.CertRotation;
import dev.keyturn.renewal.CertRotations;
import dev.keyturn.rotation.Rotation;
import dev.keyturn.rotation.RotationRecords;
import dev.keyturn.tokens.Adoptions;
import dev.keyturn.tokens.Custody;
import dev.keyturn.tokens.TokenNotes;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Adds, tests, changes and removes saved clusters. All that it changes on a cluster is to delete tokens of Keyturn's own that it replaces. */
public final class Clusters {
    private final Wiring wiring;
    private final Preferences preferences;

    Clusters(Wiring wiring, Preferences preferences) {
        this.wiring = wiring;
        this.preferences = preferences;
    }

    public SavedClusters saved() {
        return preferences.get(SavedClusters.SECTION);
    }

    /** Of both kinds. */
    public List<String> names() {
        return names(preferences);
    }

    /** The name of a cluster of either kind: this one or, given none, the only one. */
    public String choose(@Nullable String name) {
        return choose(preferences, name);
    }

    static String choose(Sections sections, @Nullable String name) {
        return SavedClusters.choose(names(sections), name);
    }

    static List<String> names(Sections sections) {
        return Stream.concat(
                        sections.get(SavedClusters.SECTION).all().stream().map(SavedCluster::name),
                        sections.get(SavedCockroaches.SECTION).all().stream().map(SavedCockroach::name))
                .sorted()
                .toList();
    }

    /** The cluster need not be saved. */
    public ConnectionReport test(SavedCluster cluster, boolean withAgents) {
        try (ConsulCluster live = connect(cluster)) {
            return ConnectionReport.test(live, withAgents);
        }
    }

    /** Saves a new cluster, once a connection has worked and, unless it is to be read-only, can write ACLs. */
    public ConnectionReport add(SavedCluster cluster, boolean readOnly) {
        return add(cluster, readOnly, Cancellation.never());
    }

    public ConnectionReport add(SavedCluster cluster, boolean readOnly, Cancellation cancellation) {
        requireFreeName(preferences, cluster.name());
        ConnectionReport report = admit(cluster, readOnly);
        preferences.update(draft -> {
            cancellation.check();
            requireFreeName(draft, cluster.name());
            draft.change(SavedClusters.SECTION, clusters -> clusters.with(cluster));
            log(
                    draft,
                    cluster,
                    "cluster-added",
                    "Added the cluster at " + cluster.addresses().get(0));
        });
        return report;
    }

    /** Changes how a cluster is reached. Its holders and rotations stay, so it must remain their cluster. */
    public ConnectionReport update(
            SavedCluster before, SavedCluster edited, boolean readOnly, Cancellation cancellation) {
        // A rotation may have replaced the token while the form was open.
        UnaryOperator<SavedCluster> merged = present -> edited.withTokens(
                edited.token().equals(before.token()) && edited.tokenCommand() == null
                        ? present.token()
                        : edited.token(),
                Objects.equals(edited.agentToken(), before.agentToken()) ? present.agentToken() : edited.agentToken());
        SavedCluster present = saved().choose(before.name());
        SavedCluster after = merged.apply(present);
        ConnectionReport report = admit(after, readOnly);
        new Fleets(wiring, preferences).requireSameCluster(after);
        ReplacedTokens own = new ReplacedTokens(this, preferences.get(Adoptions.SECTION), present, after);
        preferences.update(draft -> {
            cancellation.check();
            draft.get(RotationRecords.SECTION).all().stream()
                    .filter(rotation -> rotation.cluster().equals(before.name())
                            && !rotation.old().secret().isEmpty())
                    .forEach(rotation -> rotation.requireSameCluster(report.identity()));
            draft.change(
                    SavedClusters.SECTION, clusters -> clusters.with(merged.apply(clusters.choose(before.name()))));
            own.track(draft);
            log(
                    draft,
                    edited,
                    "cluster-changed",
                    "Changed the connection" + (edited.token().equals(before.token()) ? "" : " and its token"));
        });
        return report.with(own.delete());
    }

    /** Forgets the cluster with its credential, host access, holders, join tokens and rotations. An unfinished rotation prevents it. */
    public void remove(String name) {
        preferences.update(draft -> {
            choose(draft, name);
            Endpoint address = draft.get(SavedCockroaches.SECTION)
                    .find(name)
                    .map(SavedCockroach::addresses)
                    .orElseGet(
                            () -> draft.get(SavedClusters.SECTION).choose(name).addresses())
                    .get(0);
            draft.change(SavedCockroaches.SECTION, clusters -> clusters.without(name));
            draft.change(GhostCounts.SECTION, counts -> counts.without(name));
            draft.change(
                    JoinRecords.SECTION,
                    records -> records.without(token -> token.cluster().equals(name)));
            draft.change(Enrolments.SECTION, all -> all.only(draft.get(JoinRecords.SECTION)));
            requireSettled(draft, name);
            draft.change(
                    CertRotations.SECTION,
                    all -> all.without(rotation -> rotation.cluster().equals(name)));
            draft.change(Adoptions.SECTION, adoptions -> adoptions.with(name, null));
            draft.change(SavedClusters.SECTION, clusters -> clusters.without(name));
            draft.change(TokenNotes.SECTION, notes -> notes.without(name));
            draft.change(HostRules.SECTION, rules -> rules.replacing(name, List.of()));
            draft.change(
                    RotationRecords.SECTION,
                    records -> records.without(rotation -> rotation.cluster().equals(name)));
            Activity.add(
                    draft,
                    new Activity.Entry(
                            wiring.clock().instant(),
                            name,
                            "cluster-removed",
                            "Removed the cluster at " + address,
                            null));
        });
        preferences.change(
                LastScans.FILE,
                last -> last.only(Stream.concat(names().stream(), Stream.of("")).toList()));
    }

    /** The saved token. Giving it out is recorded. */
    public Secret revealCredential(String name) {
        SavedCluster cluster = saved().choose(name);
        if (cluster.token().isEmpty()) {
            throw new KeyturnException(
                    "no-credential",
                    "no token is saved for " + name,
                    cluster.tokenCommand() == null ? "" : "its command fetches one each time");
        }
        preferences.update(
                draft -> log(draft, cluster, "secret-revealed", "Gave out the secret that Keyturn signs in with"));
        return cluster.token();
    }

    /** The cluster need not be saved. */
    ConsulCluster connect(SavedCluster cluster) {
        return connect(
                cluster,
                () -> cluster,
                Duration.ZERO,
                preferences.get(HostRules.SECTION).of(cluster.name()));
    }

    Custody custody(ConsulCluster live) {
        return new Custody(
                live,
                preferences,
                wiring.workstation().whoAmI(),
                wiring.clock(),
                wiring.pace().patience());
    }

    ConsulCluster connect(String name, Duration patience) {
        return connect(name, patience, preferences.get(HostRules.SECTION).of(name));
    }

    ConsulCluster connect(String name, Duration patience, List<HostRule> hosts) {
        return connect(saved().choose(name), () -> saved().choose(name), patience, hosts);
    }

    private ConsulCluster connect(
            SavedCluster cluster, Supplier<SavedCluster> latest, Duration patience, List<HostRule> hosts) {
        LiveCredential credential = new LiveCredential(cluster, latest, preferences, wiring.environment());
        return new ConsulCluster(
                cluster,
                credential,
                credential::weaker,
                wiring.timeout(),
                patience,
                wiring.writes(),
                wiring.hostAccess(hosts, cluster.via(), preferences),
                new LoanLedger(preferences));
    }

    private ConnectionReport admit(SavedCluster cluster, boolean readOnly) {
        ConnectionReport report = test(cluster, false);
        if (!readOnly) {
            report.requireAclWrite();
        }
        return report;
    }

    static void requireSettled(Sections sections, String name) {
        Stream.concat(
                        sections.get(RotationRecords.SECTION).unfinished().stream()
                                .filter(rotation -> rotation.cluster().equals(name))
                                .map(Rotation::leadId),
                        sections.get(CertRotations.SECTION).unfinished(name).stream()
                                .map(CertRotation::id))
                .findFirst()
                .ifPresent(open -> {
                    throw new KeyturnException(
                            "rotation-unfinished",
                            "rotation " + open + " on " + name + " is unfinished",
                            "resume it, roll it back or forget it first");
                });
    }

    static void requireFreeName(Sections sections, String name) {
        if (names(sections).contains(name)) {
            throw new KeyturnException(
                    "name-taken",
                    "there is a cluster '" + name + "' already",
                    "choose another name, or change that one ('keyturn cluster update')");
        }
    }

    private void log(Draft draft, SavedCluster cluster, String action, String message) {
        Activity.add(draft, new Activity.Entry(wiring.clock().instant(), cluster.name(), action, message, null));
    }
}
