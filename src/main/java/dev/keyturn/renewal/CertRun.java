package dev.keyturn.renewal;

import dev.keyturn.authority.Authorities;
import dev.keyturn.base.Cancellation;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.cluster.ClusterIdentity;
import dev.keyturn.cluster.NodePattern;
import dev.keyturn.preferences.Draft;
import dev.keyturn.preferences.Preferences;
import dev.keyturn.preferences.PreferencesException;
import dev.keyturn.procedure.Activity;
import dev.keyturn.procedure.Blocker;
import dev.keyturn.procedure.Journal;
import java.time.Clock;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/** One drive of a renewal or a rollover: its journal, and its way to the cluster. */
public final class CertRun implements AutoCloseable {
    public final Preferences preferences;
    public final Clock clock;
    public final Waits waits;
    public final Cancellation cancellation;
    public final Amendment amendment;

    private final CertRotation atStart;
    private final Journal<CertRotation> journal;
    private final Supplier<Fleet> connect;
    private final CertListener listener;
    private @Nullable Fleet fleet;

    public CertRun(
            Preferences preferences,
            Clock clock,
            Waits waits,
            Supplier<Fleet> connect,
            CertRotation rotation,
            Amendment amendment,
            CertListener listener,
            Cancellation cancellation) {
        this.preferences = preferences;
        this.clock = clock;
        this.waits = waits;
        this.connect = connect;
        this.amendment = amendment;
        this.listener = listener;
        this.atStart = rotation;
        this.cancellation = cancellation;
        this.journal = new Journal<>(
                preferences,
                rotation,
                (draft, next) -> draft.change(CertRotations.SECTION, all -> all.with(all.withHandOuts(next))),
                listener::changed);
    }

    public CertRotation now() {
        return journal.current();
    }

    public Fleet fleet() {
        if (fleet == null) {
            fleet = connect.get();
        }
        return fleet;
    }

    /** Connects anew, with the CAs and the client certificate that Keyturn has now, and finds the way to each node again. */
    public Fleet.Census recount() {
        close();
        Fleet.Census census = census();
        Set<String> servers = Landmarks.of(census);
        if (!servers.isEmpty()) {
            note(edit -> edit.landmarks = servers);
        }
        note(edit -> edit.nodes.replaceAll(each -> each.with(each.site().reachedBy(fleet().ports(each.site())))));
        return census;
    }

    /** Throws if the saved cluster has become another since the rotation began. It changes nothing. */
    public void requireSameCluster() {
        try {
            census();
        } catch (KeyturnException e) {
            // Any other failure is met again by the work, and pauses that.
            if (e.code().equals(ClusterIdentity.OTHER_CLUSTER)) {
                throw e;
            }
        }
    }

    private Fleet.Census census() {
        Fleet.Census census = fleet().census(now().sites().stream()
                .map(site -> new NodePattern(site.machine().name()))
                .toList());
        Landmarks.requireSameCluster(now(), census, fleet().savedRoots());
        return census;
    }

    /** Whether this drive began at that very pause, with the administrator's consent to it. */
    public boolean hasConsentTo(Halt pause) {
        return pause.equals(atStart.pause())
                && pause.consent().filter(amendment.consents()::contains).isPresent();
    }

    /** The administrator's word is about the files that had been exported by then. */
    boolean isConfirmed(Site site, String goal) {
        return amendment.confirmed().stream()
                        .anyMatch(pattern -> pattern.matches(site.machine().id()))
                && atStart.nodes().stream()
                        .anyMatch(node ->
                                node.site().machine().id().equals(site.machine().id())
                                        && node.unsettled()
                                        && node.goal().equals(goal));
    }

    /** Takes what is unhealthy now for granted, if the administrator has just accepted that. */
    private void tolerate() {
        if (amendment.accepted().contains(Blocker.Code.CLUSTER_UNHEALTHY)) {
            recount();
            Set<String> troubles = fleet().troubles().keySet();
            commit(edit -> edit.tolerated.addAll(troubles));
        }
    }

    public Authorities authorities() {
        return preferences.get(Authorities.SECTION);
    }

    public void doing(String status) {
        listener.doing(status);
    }

    public void commit(Consumer<CertRotation.Edit> change) {
        commit(change, draft -> {});
    }

    public void commit(Consumer<CertRotation.Edit> change, Consumer<Draft> alongside) {
        journal.commit(rotation -> rotation.edit(clock.instant(), change), alongside);
    }

    public void note(Consumer<CertRotation.Edit> change) {
        journal.note(rotation -> rotation.edit(clock.instant(), change));
    }

    public Consumer<Draft> activity(String action, String message) {
        return draft ->
                Activity.add(draft, new Activity.Entry(clock.instant(), now().cluster(), action, message, now().id()));
    }

    /** Does the work, and journals its end or why it paused. The work gives what is to be written together with its end. */
    public CertRotation toEnd(Supplier<Consumer<Draft>> work) {
        try {
            now().nodes().stream()
                    .filter(node -> now().reverse() != atStart.reverse()
                            || now().request().leavesOut(node.site()))
                    .forEach(node -> Handout.withdraw(atStart, node));
            tolerate();
            Consumer<Draft> last = work.get();
            commit(
                    edit -> edit.finished = true,
                    last.andThen(
                            now().reverse()
                                    ? activity("rotation-rolled-back", now().title() + ": rolled back")
                                    : activity("rotation-done", now().title() + ": done")));
        } catch (PreferencesException e) {
            throw e;
        } catch (KeyturnException e) {
            pause(new Halt(e.code(), e.getMessage(), e.hint()));
        } catch (RuntimeException | Error e) {
            Logger.getLogger(CertRun.class.getName()).log(Level.SEVERE, "rotation " + now().id() + " met a fault", e);
            pause(new Halt(
                    "internal-error",
                    "Keyturn met a fault of its own",
                    "resume or roll back; the details are in "
                            + preferences.folder().log()));
        }
        return now();
    }

    private void pause(Halt why) {
        commit(edit -> edit.pause = why, activity("rotation-paused", now().title() + ": paused, " + why.message()));
    }

    @Override
    public void close() {
        if (fleet != null) {
            fleet.close();
            fleet = null;
        }
    }
}
