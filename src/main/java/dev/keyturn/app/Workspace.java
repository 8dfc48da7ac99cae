package dev.keyturn.app;

import dev.keyturn.activity.Activity;
import dev.keyturn.app.certificates.ExpiryScans;
import dev.keyturn.app.certificates.Gossip;
import dev.keyturn.app.certificates.Joins;
import dev.keyturn.app.certificates.Renewals;
import dev.keyturn.app.certificates.SigningAuthorities;
import dev.keyturn.app.clusters.ClusterSharing;
import dev.keyturn.app.clusters.Clusters;
import dev.keyturn.app.clusters.HostSettings;
import dev.keyturn.app.tokens.Ghosts;
import dev.keyturn.app.tokens.OwnTokens;
import dev.keyturn.app.tokens.StoreSettings;
import dev.keyturn.app.tokens.Tokens;
import dev.keyturn.app.wiring.WindowSettings;
import dev.keyturn.app.wiring.Wiring;
import dev.keyturn.base.Cancellation;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.Secret;
import dev.keyturn.procedure.Procedures;
import dev.keyturn.procedure.model.Status;
import dev.keyturn.report.Metrics;
import dev.keyturn.report.Report;
import dev.keyturn.schedule.Channels;
import dev.keyturn.schedule.Jobs;
import dev.keyturn.schedule.Schedules;
import dev.keyturn.store.Author;
import dev.keyturn.store.Preferences;
import dev.keyturn.token.rotation.Rotations;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The unlocked preferences, with every job wired to them. It is safe for many threads, and all of it may block. */
public final class Workspace {
    private final Wiring wiring;
    private final Preferences preferences;
    private final Author author;
    private final Clusters clusters;
    private final Rotations rotations;
    private final Tokens tokens;
    private final Procedures procedures;
    private final Renewals renewals;

    private Workspace(Wiring wiring, Preferences preferences) {
        this.wiring = wiring;
        this.preferences = preferences;
        this.clusters = new Clusters(wiring, preferences);
        this.author = Author.person(wiring.workstation().whoAmI());
        preferences.actAs(author);
        this.procedures = new Procedures(preferences, wiring.clock(), author.who(), Clusters::choose);
        this.renewals = new Renewals(wiring, preferences, procedures);
        this.rotations = new Rotations(
                procedures,
                preferences,
                name -> clusters.connect(name, wiring.pace().patience()),
                wiring.workstation(),
                () -> Tokens.usualPlaces(wiring),
                wiring.clock(),
                wiring.ticker(),
                wiring.pace());
        wiring.moreProcedures().forEach(procedures::register);
        this.tokens = new Tokens(wiring, preferences, clusters, rotations);
    }

    /** Creates the preferences on first use. */
    public static Workspace open(Wiring wiring, Secret passphrase) {
        Workspace workspace =
                new Workspace(wiring, Preferences.open(wiring.folder(), passphrase, wiring.work(), wiring.writes()));
        workspace.procedures.tidy();
        return workspace;
    }

    /** Puts the spare copy in place of a damaged file, and returns where the damaged one is kept. */
    public static Optional<Path> restoreSpare(Wiring wiring, Secret passphrase) {
        Optional<Path> aside = Preferences.restoreSpare(
                wiring.folder(), passphrase, wiring.clock().instant());
        Workspace restored = open(wiring, passphrase);
        restored.preferences.update(draft ->
                wiring.log(draft, null, "preferences-restored", "Restored the preferences from the spare copy"));
        return aside;
    }

    /** The listener is told of trouble that failed nothing, such as a spare copy that cannot be written. */
    public void onWarning(Consumer<String> listener) {
        preferences.onWarning(listener);
    }

    public Wiring wiring() {
        return wiring;
    }

    public Clusters clusters() {
        return clusters;
    }

    public Tokens tokens() {
        return tokens;
    }

    public HostSettings hosts() {
        return new HostSettings(wiring, preferences, clusters);
    }

    public ExpiryScans expiries() {
        return new ExpiryScans(wiring, preferences, clusters);
    }

    public Ghosts ghosts() {
        return new Ghosts(wiring, preferences, clusters);
    }

    public StoreSettings stores() {
        return new StoreSettings(wiring, preferences);
    }

    public ClusterSharing sharing() {
        return new ClusterSharing(wiring, preferences);
    }

    public OwnTokens ownTokens() {
        return new OwnTokens(wiring, preferences, clusters, rotations, procedures);
    }

    public SigningAuthorities signers() {
        return new SigningAuthorities(wiring, preferences);
    }

    public Joins joins() {
        return new Joins(wiring, preferences);
    }

    public Gossip gossip() {
        return new Gossip(rotations, procedures);
    }

    public Renewals renewals() {
        return renewals;
    }

    public Procedures procedures() {
        return procedures;
    }

    public Rotations rotations() {
        return rotations;
    }

    /** Deletes old keys on the nodes, and tokens that Keyturn no longer uses. Throws if any is left. */
    public void deleteLeftovers(String cluster) {
        List<NotChecked> left = renewals.deleteOldKeys(cluster);
        ownTokens().deleteLeftovers(cluster);
        if (!left.isEmpty()) {
            throw new KeyturnException(
                    ErrorCode.UNREACHABLE,
                    left.get(0).source() + ": " + left.get(0).message(),
                    "");
        }
    }

    public Author author() {
        return author;
    }

    /** Records the ticket with every change that follows. */
    public void actUnder(String ticket) {
        preferences.actAs(author.withTicket(ticket));
    }

    /** Records a ticket for a procedure that has begun without one. */
    public void addTicket(String id, String ticket) {
        Status status = procedures.choose(id);
        preferences.update(draft -> Activity.add(
                draft,
                new Activity.Entry(
                        wiring.clock().instant(),
                        status.cluster(),
                        "ticket-added",
                        "Gave " + status.name() + " a ticket",
                        status.id(),
                        author.withTicket(ticket))));
    }

    public Channels channels() {
        return new Channels(wiring, preferences);
    }

    public Schedules schedules() {
        return new Schedules(jobs());
    }

    /** Asks the clusters for the ages, and reads the changes since that time. A null cluster stands for all. */
    public Report report(@Nullable String cluster, Instant since, Cancellation cancellation) {
        return Report.gather(jobs(), cluster, since, cancellation);
    }

    public Metrics metrics() {
        return Metrics.gather(jobs());
    }

    private Jobs jobs() {
        return new Jobs(wiring, preferences, author, procedures, rotations, tokens, renewals);
    }

    public List<Activity.Entry> activity() {
        return Activity.newestFirst(preferences);
    }

    public WindowSettings settings() {
        return preferences.get(WindowSettings.SECTION);
    }

    public void changeSettings(UnaryOperator<WindowSettings> change) {
        preferences.update(draft -> draft.change(WindowSettings.SECTION, change));
    }

    /** Throws unless this is the passphrase. */
    public void verifyPassphrase(Secret passphrase) {
        preferences.verify(passphrase);
    }

    /** Refused while a rotation runs, whose driver might be a process that only has the old key. */
    public void changePassphrase(Secret next) {
        preferences.changePassphrase(next, wiring.work(), draft -> {
            for (Status status : procedures.unfinished(draft)) {
                if (procedures.isDriven(status)) {
                    throw new KeyturnException(
                            ErrorCode.ROTATION_RUNNING,
                            "rotation " + status.id() + " is running",
                            "change the passphrase once it has ended or paused");
                }
            }
            wiring.log(draft, null, "passphrase-changed", "Changed the passphrase");
        });
    }
}
