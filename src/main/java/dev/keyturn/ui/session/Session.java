package dev.keyturn.ui.session;

import static java.util.Objects.requireNonNullElse;

import dev.keyturn.activity.Activity;
import dev.keyturn.app.Workspace;
import dev.keyturn.app.wiring.WindowSettings;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.cert.authority.Authority;
import dev.keyturn.cert.inventory.source.WatchList;
import dev.keyturn.cluster.route.HostRules;
import dev.keyturn.cluster.saved.Cluster;
import dev.keyturn.cluster.saved.ClusterDirectory;
import dev.keyturn.cluster.saved.SavedConsul;
import dev.keyturn.ghost.GhostCounts;
import dev.keyturn.join.token.JoinRecord;
import dev.keyturn.procedure.Procedures;
import dev.keyturn.token.holder.SecretStore;
import dev.keyturn.token.inventory.OwnTokenRecords;
import dev.keyturn.token.inventory.TokenNotes;
import dev.keyturn.token.journal.Rotation;
import dev.keyturn.ui.common.BackgroundTask;
import dev.keyturn.ui.common.SecretClipboard;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.beans.property.SimpleStringProperty;
import javafx.beans.property.StringProperty;

/** The open workspace as the views see it. It follows what commands in other processes write. */
public final class Session {
    public final Workspace workspace;
    public final SecretClipboard clipboard = new SecretClipboard(SecretClipboard.LIFETIME);
    public final RunningProcedures drives;
    public final ObjectProperty<List<Cluster>> clusters = new SimpleObjectProperty<>(List.of());
    /** The chosen cluster's name; empty while there is none. */
    public final StringProperty cluster = new SimpleStringProperty("");
    /** The rotations of tokens on all clusters, the members of batches included, newest first. */
    public final ObjectProperty<List<Rotation>> rotations = new SimpleObjectProperty<>(List.of());

    /** The procedures of all clusters, newest first. */
    public final ObjectProperty<List<FollowedProcedure>> procedures = new SimpleObjectProperty<>(List.of());

    public final ObjectProperty<List<SecretStore>> stores = new SimpleObjectProperty<>(List.of());
    public final ObjectProperty<OwnTokenRecords> adoptions =
            new SimpleObjectProperty<>(OwnTokenRecords.SECTION.empty());
    public final ObjectProperty<TokenNotes> notes = new SimpleObjectProperty<>(TokenNotes.SECTION.empty());
    /** By cluster, the imported commands that wait for approval. */
    public final ObjectProperty<Map<String, List<String>>> unreviewed = new SimpleObjectProperty<>(Map.of());

    public final ObjectProperty<List<Activity.Entry>> activity = new SimpleObjectProperty<>(List.of());
    public final ObjectProperty<HostRules> hosts = new SimpleObjectProperty<>(HostRules.SECTION.empty());

    public final ObjectProperty<WatchList> watched = new SimpleObjectProperty<>(WatchList.SECTION.empty());
    public final ObjectProperty<GhostCounts> ghosts = new SimpleObjectProperty<>(GhostCounts.SECTION.empty());

    public final ObjectProperty<List<JoinRecord>> joinTokens = new SimpleObjectProperty<>(List.of());
    public final ObjectProperty<List<Authority>> signers = new SimpleObjectProperty<>(List.of());

    /** It moves only while the window is unlocked. */
    public final ObjectProperty<Instant> minute = new SimpleObjectProperty<>(Instant.EPOCH);

    public final ObjectProperty<WindowSettings> settings;

    private final BackgroundTask reloading = new BackgroundTask();
    private final TrialRestorer restorer;
    private final List<Runnable> afterReload = new ArrayList<>();
    private final Consumer<KeyturnException> unreadable;
    private List<FollowedProcedure> stored = List.of();

    /** What the preferences hold at one moment. Taking one blocks. */
    public record Snapshot(
            Workspace workspace,
            List<Cluster> clusters,
            WatchList watched,
            GhostCounts ghosts,
            HostRules hosts,
            List<JoinRecord> joinTokens,
            List<Authority> signers,
            List<FollowedProcedure> procedures,
            List<Activity.Entry> activity,

            List<SecretStore> stores,
            OwnTokenRecords adoptions,
            TokenNotes notes,
            Map<String, List<String>> unreviewed,
            WindowSettings settings) {
        public static Snapshot of(Workspace workspace) {
            Procedures engine = workspace.procedures();
            engine.tidy();
            List<FollowedProcedure> followed = new ArrayList<>();
            engine.all()
                    .forEach(each -> followed.add(new FollowedProcedure(
                            each,
                            engine.isDriven(each)
                                    ? FollowedProcedure.Driver.ANOTHER_KEYTURN
                                    : FollowedProcedure.Driver.NOBODY,
                            "")));
            Collections.reverse(followed);
            return new Snapshot(
                    workspace,
                    workspace.clusters().directory().all(),
                    workspace.expiries().watched(),
                    workspace.ghosts().counts(),
                    workspace.hosts().saved(),
                    workspace.joins().tokens().records().all(),
                    workspace.signers().saved().all(),
                    followed,
                    workspace.activity(),
                    workspace.stores().saved(),
                    workspace.ownTokens().saved(),
                    workspace.tokens().notes(),
                    workspace.clusters().names().stream()
                            .collect(Collectors.toMap(name -> name, workspace.sharing()::unreviewed)),
                    workspace.settings());
        }
    }

    /** {@code unreadable} is told when the preferences no longer open, as after a change of passphrase elsewhere. */
    public Session(Snapshot first, Consumer<KeyturnException> unreadable) {
        this.workspace = first.workspace();
        this.unreadable = unreadable;
        this.drives = new RunningProcedures(workspace.procedures(), this::mergeRotations, this::reload);
        this.restorer = new TrialRestorer(workspace, this::poll);
        this.settings = new SimpleObjectProperty<>(first.settings());
        cluster.set(requireNonNullElse(first.settings().cluster(), ""));
        apply(first);
    }

    public Instant now() {
        return workspace.wiring().clock().instant();
    }

    public List<String> clusterNames() {
        return clusters.get().stream().map(Cluster::name).toList();
    }

    /** Returns the chosen cluster of whichever kind, or nothing while none is saved. */
    public Optional<Cluster> chosenCluster() {
        return new ClusterDirectory(clusters.get()).find(cluster.get());
    }

    /** Returns nothing unless the chosen cluster is a Consul. */
    public Optional<SavedConsul> chosenConsul() {
        return chosenCluster().filter(SavedConsul.class::isInstance).map(SavedConsul.class::cast);
    }

    public List<SavedConsul> consulClusters() {
        return new ClusterDirectory(clusters.get()).consuls();
    }

    /** Finds a procedure, or a member of one. */
    public Optional<FollowedProcedure> procedure(String id) {
        return Stream.concat(
                        procedures.get().stream(), procedures.get().stream().flatMap(FollowedProcedure::parts))
                .filter(each -> each.id().equals(id))
                .findFirst();
    }

    public void choose(String name) {
        if (!name.equals(cluster.get())) {
            cluster.set(name);
            changeSettings(present -> present.withCluster(name));
        }
    }

    public void changeSettings(UnaryOperator<WindowSettings> change) {
        new BackgroundTask().run(() -> workspace.changeSettings(change), () -> reload(() -> {}), unreadable);
    }

    public void poll() {
        if (!reloading.running().get()) {
            reload(() -> {});
        }
    }

    public void reload(Runnable then) {
        afterReload.add(then);
        reloading.start(
                () -> Snapshot.of(workspace),
                snapshot -> {
                    apply(snapshot);
                    runWaiting();
                },
                failure -> {
                    unreadable.accept(failure);
                    runWaiting();
                });
    }

    private void runWaiting() {
        List<Runnable> waiting = List.copyOf(afterReload);
        afterReload.clear();
        waiting.forEach(Runnable::run);
    }

    private void apply(Snapshot snapshot) {
        setIfChanged(clusters, snapshot.clusters());

        if (!clusterNames().contains(cluster.get())) {
            cluster.set(clusterNames().stream().findFirst().orElse(""));
        }
        setIfChanged(watched, snapshot.watched());
        setIfChanged(ghosts, snapshot.ghosts());
        setIfChanged(minute, now().truncatedTo(ChronoUnit.MINUTES));
        setIfChanged(hosts, snapshot.hosts());
        setIfChanged(joinTokens, snapshot.joinTokens());
        setIfChanged(signers, snapshot.signers());
        setIfChanged(activity, snapshot.activity());
        setIfChanged(settings, snapshot.settings());
        setIfChanged(stores, snapshot.stores());
        setIfChanged(adoptions, snapshot.adoptions());
        setIfChanged(notes, snapshot.notes());
        setIfChanged(unreviewed, snapshot.unreviewed());
        stored = snapshot.procedures();
        mergeRotations();
        restorer.lookAt(procedures.get());
    }

    private void mergeRotations() {
        setIfChanged(procedures, stored.stream().map(drives::overlay).toList());
        setIfChanged(
                rotations,
                procedures.get().stream()
                        .flatMap(FollowedProcedure::parts)
                        .map(each -> each.status().journal())
                        .filter(Rotation.class::isInstance)
                        .map(Rotation.class::cast)
                        .toList());
    }

    private static <T> void setIfChanged(ObjectProperty<T> property, T value) {
        if (!value.equals(property.get())) {
            property.set(value);
        }
    }
}
