package dev.keyturn.token.delivery;

import static java.util.stream.Collectors.toSet;

import dev.keyturn.base.Durations;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Result;
import dev.keyturn.base.Secret;
import dev.keyturn.consul.acl.TokenWithSecret;
import dev.keyturn.host.SystemdUnit;
import dev.keyturn.host.TokenTraces;
import dev.keyturn.host.TokenTraces.TracedProcess;
import dev.keyturn.token.holder.FileHolder;
import dev.keyturn.token.journal.Delivery;
import dev.keyturn.token.journal.DeliveryOutcome;
import dev.keyturn.token.journal.RotationRun;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** A systemd service on a node, which reads the secret at its start. */
record RestartPlace(NodeTarget target, Delivery delivery) implements Place {
    /** Holds the unit's processes at one moment, and those among them that have the outgoing secret or have read a file with either. */
    private record Processes(List<TracedProcess> all, Set<String> withOutgoing, Set<String> readers) {
        Set<String> identities() {
            return all.stream().map(TracedProcess::identity).collect(toSet());
        }
    }

    @Override
    public void check(TokenWithSecret outgoing, Secret incoming, PlanFindings findings) {
        try {
            if (unit().state().isStopped()) {
                findings.warn(name() + " is not running, and is left so.");
            }
            if (!target.host().user().equals("root")) {
                findings.warn("Restarting " + name() + " may be refused, since Keyturn is not root there (--sudo).");
            }
        } catch (KeyturnException e) {
            findings.blockOnHost(target.name(), e);
        }
    }

    @Override
    public DeliveryOutcome deliver(RotationRun run, boolean touchedBefore) {
        SystemdUnit unit;
        Processes before;
        boolean restartedAlready;
        boolean agentAnswered;
        ServiceRecovery recovery;
        try {
            unit = unit();
            SystemdUnit.State state = unit.state();
            if (state.isStopped()
                    && delivery.restarted().isEmpty()
                    && delivery.awaited().isEmpty()) {
                return DeliveryOutcome.of(
                        Result.DELIVERED, "it is not running, and reads the secret at its next start");
            }
            before = processes(run);
            // A second restart would seal a Vault again that has just been unsealed.
            restartedAlready = state.isActive()
                    && !delivery.restarted().isEmpty()
                    && !before.all.isEmpty()
                    && Collections.disjoint(before.identities(), delivery.restarted())
                    && before.withOutgoing.isEmpty();
            agentAnswered = target.cluster().agentIfReachable(target.node()).isPresent();
            Delivery announced = restartedAlready ? delivery : delivery.restarting(before.identities());
            run.commit(edit -> edit.delivery(announced.begun()));
            recovery = ServiceRecovery.onNode(
                    run,
                    announced,
                    target,
                    Stream.concat(Stream.of(unit.name()), before.all.stream().map(TracedProcess::program))
                            .collect(toSet()));
        } catch (KeyturnException e) {
            return DeliveryOutcome.failed(e, DeliveryOutcome.Effect.NOTHING_WRITTEN);
        }
        Set<String> earlier = restartedAlready ? delivery.restarted() : before.identities();
        if (!restartedAlready) {
            run.doing("Restarting " + name());
            unit.restart(run.pace().command());
        }
        Set<String> started = awaitStart(run, earlier, agentAnswered);
        String recovered = recovery.await();
        return judge(run, earlier, started, recovered);
    }

    /** Returns the unit's new processes, once it has some. Where none could be seen before either, it returns none. */
    private Set<String> awaitStart(RotationRun run, Set<String> earlier, boolean agentAnswered) {
        Set<String> started = new HashSet<>();
        if (!run.cancellation.waitUntil(run.pace().recovery(), () -> {
            started.addAll(processes(run).identities());
            started.removeAll(earlier);
            return (earlier.isEmpty() || !started.isEmpty())
                    && (!agentAnswered
                            || target.cluster().agentIfReachable(target.node()).isPresent());
        })) {
            throw notRecovered(
                    "did not come back within " + Durations.format(run.pace().recovery()));
        }
        return started;
    }

    private DeliveryOutcome judge(RotationRun run, Set<String> earlier, Set<String> started, String recovered) {
        // A program that cannot use its token often ends within moments.
        run.pause(run.pace().drain());
        Processes after = processes(run);
        if (!unit().state().isActive() || (!started.isEmpty() && Collections.disjoint(started, after.identities()))) {
            throw notRecovered("started, and ended again");
        }
        String outgoing = run.now().outgoing().words();
        List<TracedProcess> left = Stream.concat(
                        survivors(after, earlier).stream(),
                        after.all.stream().filter(process -> after.withOutgoing.contains(process.identity())))
                .distinct()
                .toList();
        if (!left.isEmpty()) {
            throw new KeyturnException(
                    ErrorCode.UNPROVEN,
                    name() + " was restarted, but "
                            + PlainText.few(left, process -> process.program() + " (process " + process.pid() + ")")
                            + " still has " + outgoing,
                    "add the holder that it takes the token from, or end a process that has outlived the restart");
        }
        if (after.all.isEmpty()) {
            return DeliveryOutcome.of(
                    Result.DELIVERED, "restarted; unproven, because its processes cannot be seen" + recovered);
        }
        return Collections.disjoint(earlier, after.identities())
                ? DeliveryOutcome.of(
                        Result.PROVEN, "restarted; all its processes are new, and none has " + outgoing + recovered)
                : DeliveryOutcome.of(
                        Result.DELIVERED,
                        "restarted; unproven, because some of its processes have outlived that" + recovered);
    }

    /** Returns the earlier processes that still run with what they read at their start. */
    private static List<TracedProcess> survivors(Processes now, Set<String> earlier) {
        return now.all.stream()
                .filter(process -> earlier.contains(process.identity()) && now.readers.contains(process.identity()))
                .toList();
    }

    private Processes processes(RotationRun run) {
        TokenTraces.Salt salt = TokenTraces.Salt.random();
        List<String> files = run.now().deliveries().stream()
                .filter(each -> each.holder() instanceof FileHolder
                        && (each.node() == null || target.id().equals(each.node())))
                .map(each -> each.holder().argument())
                .toList();
        TokenTraces traces = TokenTraces.search(target.host(), salt, files);
        List<String> outgoing = salt.hashesOf(run.outgoing().secret());
        Function<List<String>, Set<String>> filesWith = hashes -> traces.files().stream()
                .filter(file -> !Collections.disjoint(file.hashes(), hashes))
                .map(TokenTraces.TracedFile::path)
                .collect(toSet());
        Set<String> stale = filesWith.apply(outgoing);
        Set<String> served = filesWith.apply(salt.hashesOf(run.incoming().secret()));
        Processes found = new Processes(
                traces.processes().stream()
                        .filter(process ->
                                process.unit().equals(delivery.holder().argument()))
                        .toList(),
                new HashSet<>(),
                new HashSet<>());
        for (TracedProcess process : found.all) {
            if (!Collections.disjoint(process.arguments(), outgoing)
                    || !Collections.disjoint(process.environment(), outgoing)
                    || !Collections.disjoint(process.files(), stale)) {
                found.withOutgoing.add(process.identity());
            }
            if (!Collections.disjoint(process.files(), served)) {
                found.readers.add(process.identity());
            }
        }
        return found;
    }

    private KeyturnException notRecovered(String what) {
        return new KeyturnException(
                ErrorCode.NOT_RECOVERED,
                name() + " " + what,
                "nothing further was restarted; see 'systemctl status "
                        + delivery.holder().argument() + "' there");
    }

    private SystemdUnit unit() {
        return new SystemdUnit(
                target.host(), target.id().name(), delivery.holder().argument());
    }

    private String name() {
        return delivery.holder().argument() + " on " + target.name();
    }
}
