package dev.keyturn.token.trial;

import static java.util.Objects.requireNonNull;

import dev.keyturn.base.Deadline;
import dev.keyturn.base.PlainText;
import dev.keyturn.consul.acl.TokenWithSecret;
import dev.keyturn.token.journal.Baseline;
import dev.keyturn.token.journal.Damage;
import dev.keyturn.token.journal.RotationRun;
import dev.keyturn.token.journal.TokenPropagation;
import dev.keyturn.token.journal.TokenSide;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Tells whose token a stuck marker is waiting for, by putting the outgoing one back and leaving the markers. One that the agent
 * can erase now was the token's. Those that outlast another sync were ghosts before the rotation.
 */
record StuckMarkerCheck(
        RotationRun run, LogWatch logs, SyncWatch syncs, DamageAttribution blame, Duration longestSync) {
    /** Returns the damage, and journals the ghosts so that they are not held against the next try. */
    List<Damage> on(List<SyncWatch.Stuck> suspects, List<TokenWithSecret> restored) {
        TokenSide side = run.now().outgoing();
        Set<String> ghosts = new HashSet<>();
        if (!restored.isEmpty()) {
            restored.forEach(new TokenPropagation(run)::toServers);
            run.doing("With " + side.words() + " restored, waiting for the next sync to show whether it registered "
                    + names(suspects));
            logs.forgetBlocked();
            syncs.awaitAnotherSync();
            List<SyncWatch.Stuck> stuck = new ArrayList<>();
            for (Deadline end = run.deadline(longestSync);
                    !end.hasPassed()
                            && !syncs.open().isEmpty()
                            && syncs.erased(suspects).isEmpty();
                    run.pause(Trial.POLL)) {
                stuck.addAll(syncs.look());
            }
            stuck.forEach(each -> ghosts.add(each.words()));
            excuse(stuck);
        }
        List<SyncWatch.Stuck> erased = syncs.erased(suspects);
        if (!erased.isEmpty()) {
            return erased.stream().map(blame::missed).toList();
        }
        return suspects.stream()
                .filter(each -> !ghosts.contains(each.words()))
                .map(each -> Damage.of(
                        each.node().name(),
                        each.registration(),
                        "could not be synced, perhaps for want of " + side.words()))
                .toList();
    }

    private void excuse(List<SyncWatch.Stuck> ghosts) {
        Set<String> excused = new HashSet<>(requireNonNull(run.now().baseline()).excused());
        ghosts.forEach(each -> excused.addAll(
                Damage.keysOf(each.node().name(), each.registration().parts())));
        run.commit(edit -> edit.baseline =
                new Baseline(excused, Set.of(), requireNonNull(edit.baseline).unexplained()));
        if (!ghosts.isEmpty()) {
            run.warn("These were ghosts before the rotation, since their own token does not work: " + names(ghosts)
                    + ".");
        }
    }

    private static String names(List<SyncWatch.Stuck> stuck) {
        return PlainText.few(stuck, SyncWatch.Stuck::words);
    }
}
