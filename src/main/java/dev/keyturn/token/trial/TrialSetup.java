package dev.keyturn.token.trial;

import dev.keyturn.base.Durations;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.PlainText;
import dev.keyturn.cluster.live.Agent;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.consul.client.Permission;
import dev.keyturn.procedure.model.Pause;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.journal.Damage;
import dev.keyturn.token.journal.DamageException;
import dev.keyturn.token.journal.Rotation;
import dev.keyturn.token.journal.RotationEdit;
import dev.keyturn.token.journal.RotationRun;
import dev.keyturn.token.journal.TokenSide;
import dev.keyturn.token.journal.TrialLength;
import dev.keyturn.token.plan.TrialChecks;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** What a trial watches with. Making one listens and looks while the outgoing token still works, and throws if it must stay. */
final class TrialSetup {
    final LogWatch logs;
    final List<Node> nodes;
    final DamageWatch health;
    final DamageAttribution blame;
    final LockWatch locks;
    final SyncWatch syncs;
    final TrialLength length;

    private final RotationRun run;
    private final TokenSide side;
    private final List<String> unseenDns;

    TrialSetup(RotationRun run, LogWatch logs, LeftoverTokenScan disks, Set<String> dead) {
        this.run = run;
        this.side = run.now().outgoing();
        this.logs = logs;
        this.nodes = run.cluster().nodes().stream()
                .filter(node -> !dead.contains(node.name()))
                .toList();
        List<Node> markable = openLogs();
        run.doing("Learning what is already broken, while " + side.words() + " still works");
        // A line that Keyturn causes and does not recognise is then noise from before, and is not taken for damage.
        logs.recognise(run.pace().proof(), run.cancellation);
        this.health = new DamageWatch(run, logs);
        health.learn(dead);
        stopBeforeRemoval(
                health.unrecovered(),
                Damage.inWords(health.unrecovered()) + " since an earlier trial, although the token is back",
                "restart what stopped then and add it as a holder, or accept the damage if it is unrelated");
        disks.requireNoNewRegistrations();
        Set<String> excused = health.baseline().excused();
        DnsWatch dns = new DnsWatch(run, logs);
        requireNoSlotLeft(dns.stillHolding(disks, excused));
        this.unseenDns = dns.unseen(disks);
        this.blame = new DamageAttribution(run, logs, disks, nodes);
        List<NotChecked> agentless = blame.agentlessInReach();
        run.record(edit -> edit.unchecked.addAll(agentless));
        this.locks = new LockWatch(run, nodes, excused);
        this.syncs = new SyncWatch(run, logs, markable, blame.candidates(markable, excused));
        this.length = TrialLength.of(
                run.cluster(), logs.agents().stream().map(Agent::info).toList(), nodes.size(), run.pace());
        logs.mend();
        logs.requireAlive(run.pace().proof(), run.cancellation);
        health.learnFromLogs();
        logs.requireNoDenials();
        requireNoCover(health.noise().wandering());
        if (!health.heardBefore().isEmpty()) {
            run.note("These errors were in the logs before the deletion, so they do not count as damage: "
                    + PlainText.few(health.heardBefore()) + ".");
        }
    }

    /** Journals what the trial is about to rely on and to write. */
    void announce(RotationEdit edit) {
        edit.baseline = health.baseline();
        syncs.announce(edit);
    }

    /** Journals how much a trial of that length has seen. What it misses in a length that the administrator chose is no error. */
    void report(Duration elapsed) {
        run.note("The trial watched health and the logs of "
                + PlainText.count(logs.agents().size(), "agent") + " for " + Durations.roughly(elapsed)
                + ", and saw no new damage.");
        List<NotChecked> errors = new ArrayList<>(health.noise().hidden());
        logs.unrecognised()
                .forEach(
                        node -> errors.add(
                                new NotChecked(
                                        node,
                                        "its log proves nothing: a request was refused there on purpose, and Keyturn saw no line for that")));
        health.unexplainedRequests()
                .forEach(
                        request -> errors.add(
                                new NotChecked(
                                        request,
                                        "an earlier trial saw this refused, and no holder was added for it. A client that stopped then was silent this time")));
        List<NotChecked> gaps = gapsAfter(elapsed);
        run.record(edit -> {
            edit.unchecked.addAll(errors);
            if (edit.terms.trial() == null) {
                edit.unchecked.addAll(gaps);
            } else {
                edit.waived.addAll(gaps);
            }
            edit.coverage =
                    gaps.isEmpty() && edit.unchecked.isEmpty() ? Rotation.Coverage.FULL : Rotation.Coverage.PARTIAL;
        });
    }

    private List<NotChecked> gapsAfter(Duration elapsed) {
        List<NotChecked> gaps = new ArrayList<>(locks.gaps());
        syncs.open().forEach(node -> gaps.add(new NotChecked(node, "no sync came during the trial")));
        unseenDns.forEach(
                node -> gaps.add(
                        new NotChecked(
                                node,
                                "if " + side.words()
                                        + " was the dns token, DNS fails there now. Such an agent logs no failed query, and only host access shows that slot")));
        if (!blame.unmarked().isEmpty()) {
            gaps.add(new NotChecked(
                    PlainText.few(blame.unmarked()),
                    "Keyturn could not mark it in the catalog, so only a change of status would have shown"));
        }
        if (elapsed.compareTo(length.untilAllHaveAsked()) < 0) {
            gaps.add(new NotChecked(
                    "waiting clients",
                    "agents cache a token for " + Durations.format(length.tokenTtl())
                            + " and a blocking query lasts up to " + Durations.roughly(length.longestQuery())
                            + ", so a missed holder may have outlasted the trial"));
        }
        if (elapsed.compareTo(locks.longestLife()) < 0) {
            gaps.add(new NotChecked(
                    "locks",
                    "one can last " + Durations.format(locks.longestLife())
                            + " without being renewed, so it may have outlasted the trial"));
        }
        return gaps;
    }

    /** Deleting the token to see it happen would only take DNS down. */
    private void requireNoSlotLeft(List<Damage> certain) {
        List<Holder> missed =
                certain.stream().flatMap(each -> each.missed().stream()).toList();
        stopBeforeRemoval(
                certain,
                "it is still " + Damage.inWords(certain) + ". What relies on that slot, such as DNS, would fail",
                "add " + Holder.few(missed) + " and resume, or accept the damage");
    }

    private void requireNoCover(List<Damage> wandering) {
        stopBeforeRemoval(
                wandering,
                Damage.inWords(wandering) + " already, which would hide a missed holder at the same address",
                "give that client a token that works and resume, or accept that only a rise in its refusals is noticed");
    }

    private void stopBeforeRemoval(List<Damage> damage, String reason, String hint) {
        if (!damage.isEmpty()) {
            run.record(edit -> edit.baseline = health.baseline());
            throw new DamageException(
                    new Pause(
                            ErrorCode.TRIAL_DAMAGE,
                            side.words() + " has not been removed, because " + reason,
                            hint,
                            damage.stream()
                                    .flatMap(each -> each.missed().stream())
                                    .toList()),
                    damage);
        }
    }

    /** Returns the nodes whose sync can be seen, which takes no access to their agents. */
    private List<Node> openLogs() {
        List<NotChecked> unchecked = new ArrayList<>(logs.open(nodes));
        run.cluster().blindSpots().enterprise().ifPresent(unchecked::add);
        if (nodes.isEmpty()) {
            unchecked.add(new NotChecked("agents", "not watched: Keyturn's token may not read any node"));
        }
        run.cluster()
                .lacking(TrialChecks.HEALTH_RIGHTS)
                .forEach(right -> unchecked.add(new NotChecked(
                        "health", "watched only in part: Keyturn's token lacks " + right + " for all names")));
        List<Node> alive = nodes.stream().filter(node -> node.member().alive()).toList();
        List<Permission> lacking = run.cluster()
                .lacking(alive.stream()
                        .map(node -> Permission.write("node", node.name()))
                        .toList());
        lacking.forEach(right -> unchecked.add(
                new NotChecked(right.segment(), "its sync cannot be seen: Keyturn's token lacks " + right)));
        run.record(edit -> edit.unchecked.addAll(unchecked));
        return alive.stream()
                .filter(node -> !lacking.contains(Permission.write("node", node.name())))
                .toList();
    }
}
