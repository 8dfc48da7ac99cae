package dev.keyturn.rotation;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.Deadline;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.AgentReload;
import dev.keyturn.cluster.ConsulCluster;
import dev.keyturn.consul.WholeToken;
import dev.keyturn.engine.Change;
import dev.keyturn.engine.Execution;
import dev.keyturn.preferences.Draft;
import dev.keyturn.tokens.TokenNote;
import dev.keyturn.tokens.TokenNotes;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** One drive of one rotation: its journal, its surroundings, and the means to stop it. */
final class Run {
    final Surroundings around;
    final Cancellation cancellation;
    /** Those whose trial this one leads, itself first. */
    private volatile List<Run> party = List.of(this);

    private volatile Set<Secret> partysSecrets = Set.of();

    final Execution<Rotation> execution;

    Run(Surroundings around, Execution<Rotation> execution) {
        this.around = around.of(
                execution.journal().old().token(), execution.journal().terms().datacenter());
        this.cancellation = execution.cancellation();
        this.execution = execution;
    }

    Rotation now() {
        return execution.journal();
    }

    WholeToken incoming() {
        return now().token(now().incoming());
    }

    WholeToken outgoing() {
        return now().token(now().outgoing());
    }

    void lead(List<Run> all) {
        party = List.copyOf(all);
        partysSecrets = new HashSet<>(outgoingSecrets());
    }

    List<Run> party() {
        return party;
    }

    /** Of the whole party. */
    List<Secret> outgoingSecrets() {
        return party.stream().map(each -> each.outgoing().secret()).toList();
    }

    /** Whether the trial that this one leads is about that secret. */
    boolean isOutgoing(Secret secret) {
        return partysSecrets.contains(secret);
    }

    ConsulCluster cluster() {
        return around.cluster();
    }

    Pace pace() {
        return around.pace();
    }

    Deadline deadline(Duration length) {
        return around.ticker().deadline(length);
    }

    /** Lets that much time pass, unless the rotation is asked to stop. */
    void pause(Duration length) {
        around.ticker().pause(length, cancellation);
    }

    Instant time() {
        return around.clock().instant();
    }

    /** On disk when this returns. */
    void commit(Consumer<RotationEdit> change) {
        execution.commit(change(change));
    }

    void commit(Consumer<RotationEdit> change, Consumer<Draft> alongside) {
        execution.commit(change(change).with(alongside));
    }

    /** For results, which a crash may lose because their steps can be repeated. */
    void record(Consumer<RotationEdit> change) {
        execution.record(change(change).edit());
    }

    void note(String note) {
        record(edit -> edit.notes.add(note));
    }

    void warn(String warning) {
        record(edit -> edit.warnings.add(warning));
    }

    /** Reloads one agent at a time, and waits until its checks have recovered. */
    void reload(AgentReload reload, String purpose) {
        reload.requireAccepted(purpose, now().terms().accepted());
        synchronized (around.restarts()) {
            cancellation.check();
            reload.awaitRecovery(reload.begin(pace().patience(), pace().command()), pace().recovery(), cancellation);
        }
    }

    void doing(String status) {
        execution.doing(status);
    }

    Consumer<Draft> activity(String action, String message) {
        return execution.activity(action, message);
    }

    Consumer<Draft> tokenNote(Side side, UnaryOperator<TokenNote> change) {
        return draft -> draft.change(
                TokenNotes.SECTION,
                notes -> notes.change(now().cluster(), now().token(side).accessor(), change));
    }

    Change<Rotation> change(Consumer<RotationEdit> change) {
        return Change.of(rotation -> rotation.edit(change.andThen(edit -> edit.updated = time())));
    }
}
