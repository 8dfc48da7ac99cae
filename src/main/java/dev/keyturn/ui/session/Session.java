package dev.keyturn.ui.session;

import static java.util.Objects.requireNonNullElse;

import dev.keyturn.activity.Activity;
import dev.keyturn.app.Workspace;
import dev.keyturn.app.wiring.WindowSettings;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.cert.authority.Authority;
import dev.keyturn.cert.inventory.source.WatchList;
import dev.keyturn.cluster.route.HostRules;
import dev.keyturn.cluster.saved.Cluster;
import dev.keyturn.cluster.saved.ClusterDirectory;
import dev.keyturn.cluster.saved.SavedCockroach;
import dev.keyturn.cluster.saved.SavedConsul;
import dev.keyturn.ghost.GhostCounts;
import dev.keyturn.join.token.JoinRecord;
import dev.keyturn.notify.Channel;
import dev.keyturn.notify.Outbox;
import dev.keyturn.schedule.Aftercare;
import dev.keyturn.schedule.saved.Schedule;
import dev.keyturn.token.inventory.OwnTokenRecords;
import dev.keyturn.token.inventory.TokenNotes;
import dev.keyturn.token.journal.Rotation;
import dev.keyturn.token.stores.SecretStore;
import dev.keyturn.ui.common.BackgroundTask;
import dev.keyturn.ui.common.SecretClipboard;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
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
    public final ObjectProperty<List<Cluster>> clusters;
    /** Holds the chosen cluster's name, which is empty while there is none. */
    public final StringProperty cluster = new SimpleStringProperty("");
    /** Holds the rotations of tokens on all clusters, the members of batches included, newest first. */
    public final ObjectProperty<List<Rotation>> rotations = new SimpleObjectProperty<>(List.of());

    /** Holds the procedures of all clusters, newest first. */
    public final ObjectProperty<List<FollowedProcedure>> procedures = new SimpleObjectProperty<>(List.of());

    public final ObjectProperty<List<SecretStore>> stores;
    public final ObjectProperty<OwnTokenRecords> adoptions;
    public final ObjectProperty<TokenNotes> notes;
    public final ObjectProperty<List<Activity.Entry>> activity;
    public final ObjectProperty<HostRules> hosts;
    public final ObjectProperty<WatchList> watched;
    public final ObjectProperty<GhostCounts> ghosts;
    public final ObjectProperty<List<JoinRecord>> joinTokens;
    public final ObjectProperty<List<Authority>> signers;
    /** Holds where each certificate went that Keyturn has signed for somebody else. */
    public final ObjectProperty<Set<String>> signed;

    public final ObjectProperty<List<Schedule>> schedules;
    public final ObjectProperty<List<Aftercare.Finding>> damage;
    public final ObjectProperty<List<Channel>> channels;
    public final ObjectProperty<List<Outbox.Letter>> unsent;
    public final ObjectProperty<WindowSettings> settings;

    /** Holds, by cluster, the imported commands that wait for approval. */
    public final ObjectProperty<Map<String, List<String>>> unreviewed;

    /** It moves only while the window is unlocked. */
    public final ObjectProperty<Instant> minute;

    /** Each reads one value off the FX thread, and returns the action that shows it. */
    private final List<Supplier<Runnable>> readers = new ArrayList<>();

    private final ObjectProperty<List<FollowedProcedure>> stored;
    private final BackgroundTask reloading = new BackgroundTask();
    private final TrialRestorer restorer;
    private final List<Runnable> afterReload = new ArrayList<>();
    private Consumer<KeyturnException> unreadable = failure -> {};

    /** Reads the preferences, which blocks. From {@link #begin} on, only the FX thread may use the session. */
    public Session(Workspace workspace) {
        this.workspace = workspace;
        drives = new RunningProcedures(workspace.procedures(), this::mergeRotations, this::reload);
        restorer = new TrialRestorer(workspace, this::poll);
        stored = follow(() -> FollowedProcedure.newestFirst(workspace.procedures()));
        clusters = follow(() -> workspace.clusters().directory().all());
        watched = follow(() -> workspace.expiries().watched());
        ghosts = follow(() -> workspace.ghosts().counts());
        minute = follow(() -> now().truncatedTo(ChronoUnit.MINUTES));
        hosts = follow(() -> workspace.hosts().saved());
        joinTokens = follow(() -> workspace.joins().tokens().records().all());
        signed = follow(() -> workspace.signers().signedPlaces());
        signers = follow(() -> workspace.signers().saved().all());
        activity = follow(workspace::activity);
        schedules = follow(() -> workspace.schedules().all());
        damage = follow(() -> workspace.schedules().damage());
        channels = follow(() -> workspace.channels().all());
        unsent = follow(() -> workspace.channels().unsent());
        settings = follow(workspace::settings);
        stores = follow(() -> workspace.stores().saved());
        adoptions = follow(() -> workspace.ownTokens().saved());
        notes = follow(() -> workspace.tokens().notes());
        unreviewed = follow(() -> workspace.clusters().names().stream()
                .collect(Collectors.toMap(name -> name, workspace.sharing()::unreviewed)));
    }

    /** {@code unreadable} is told when the preferences no longer open, as after a change of passphrase elsewhere. */
    public void begin(Consumer<KeyturnException> unreadable) {
        this.unreadable = unreadable;
        cluster.set(requireNonNullElse(settings.get().cluster(), ""));
        derive();
    }

    public Instant now() {
        return workspace.wiring().clock().instant();
    }
    /** Returns the time with its distance from now. */
    public String when(Instant time) {
        return PlainText.time(time, now());
    }

    public List<String> clusterNames() {
        return clusters.get().stream().map(Cluster::name).toList();
    }

    /** Returns the chosen cluster of whichever kind, or nothing while none is saved. */
    public Optional<Cluster> chosenCluster() {
        return new ClusterDirectory(clusters.get()).find(cluster.get());
    }

    /** Returns one of these clusters that is still saved. The chosen one goes first. */
    public Optional<String> preferredOf(Stream<String> names) {
        return names.filter(clusterNames()::contains).min(Comparator.comparing(name -> !name.equals(cluster.get())));
    }

    /** Returns nothing unless the chosen cluster is a Consul. */
    public Optional<SavedConsul> chosenConsul() {
        return chosenCluster().filter(SavedConsul.class::isInstance).map(SavedConsul.class::cast);
    }

    public boolean isCockroachChosen() {
        return chosenCluster().filter(SavedCockroach.class::isInstance).isPresent();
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

    public List<FollowedProcedure> unfinished() {
        return procedures.get().stream().filter(each -> !each.isFinished()).toList();
    }

    /** Returns the unfinished rotation that has this token as its old or its new one. */
    public Optional<Rotation> unfinishedRotationOf(String accessor) {
        return rotations.get().stream()
                .filter(each -> !each.isFinished() && each.involves(accessor))
                .findFirst();
    }

    public void choose(String name) {
        if (!name.equals(cluster.get())) {
            cluster.set(name);
            changeSettings(present -> present.withCluster(name));
        }
    }

    public void changeSettings(UnaryOperator<WindowSettings> change) {
        new BackgroundTask().run(() -> workspace.changeSettings(change), this::reload, unreadable);
    }

    public void poll() {
        if (!reloading.running().get()) {
            reload();
        }
    }

    void reload() {
        reload(() -> {});
    }

    public void reload(Runnable then) {
        afterReload.add(then);
        reloading.start(
                () -> readers.stream().map(Supplier::get).toList(),
                updates -> {
                    updates.forEach(Runnable::run);
                    derive();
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

    private <T> ObjectProperty<T> follow(Supplier<T> read) {
        ObjectProperty<T> property = new SimpleObjectProperty<>(read.get());
        readers.add(() -> {
            T value = read.get();
            return () -> setIfChanged(property, value);
        });
        return property;
    }

    /** Brings what depends on the values that were read up to date. */
    private void derive() {
        if (!clusterNames().contains(cluster.get())) {
            cluster.set(clusterNames().stream().findFirst().orElse(""));
        }
        mergeRotations();
        restorer.lookAt(procedures.get());
    }

    private void mergeRotations() {
        setIfChanged(procedures, stored.get().stream().map(drives::overlay).toList());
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
