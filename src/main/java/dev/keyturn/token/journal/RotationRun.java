package dev.keyturn.token.journal;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.Deadline;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.disk.AgentReload;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.consul.acl.TokenWithSecret;
import dev.keyturn.procedure.Change;
import dev.keyturn.procedure.Execution;
import dev.keyturn.procedure.model.TrialProgress;
import dev.keyturn.store.Transaction;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.inventory.TokenNote;
import dev.keyturn.token.inventory.TokenNotes;
import dev.keyturn.token.search.HolderSurvey;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** One drive of one rotation: its journal, its surroundings, and the means to stop it. */
public final class RotationRun {
    public final RotationContext around;
    public final Cancellation cancellation;
    /** The party is the runs whose trial this one leads, itself first. */
    private volatile List<RotationRun> party = List.of(this);

    private volatile Set<Secret> partysSecrets = Set.of();

    public final Execution<Rotation> execution;
    public final TokenLifecycle tokens = new TokenLifecycle(this);

    public RotationRun(RotationContext around, Execution<Rotation> execution) {
        this.around = around.of(
                execution.journal().subject().token(),
                execution.journal().terms().datacenter());
        this.cancellation = execution.cancellation();
        this.execution = execution;
    }

    public Rotation now() {
        return execution.journal();
    }

    public TokenWithSecret incoming() {
        return now().token(now().incoming());
    }

    public TokenWithSecret outgoing() {
        return now().token(now().outgoing());
    }

    public void lead(List<RotationRun> all) {
        party = List.copyOf(all);
        partysSecrets = new HashSet<>(outgoingSecrets());
    }

    public List<RotationRun> party() {
        return party;
    }

    /** Returns the outgoing secrets of the whole party. */
    public List<Secret> outgoingSecrets() {
        return party.stream().map(each -> each.outgoing().secret()).toList();
    }

    /** Returns whether the trial that this one leads is about that secret. */
    public boolean isOutgoing(Secret secret) {
        return partysSecrets.contains(secret);
    }

    public ConsulCluster cluster() {
        return around.cluster();
    }

    /** Searches again, for these holders besides its own. Only a revocation, which had no plan, needs the stores. */
    public HolderSurvey survey(List<Holder> further) {
        List<Holder> named = Stream.concat(now().terms().holders().stream(), further.stream())
                .toList();
        return now().terms().revoked()
                ? around.search().survey(named)
                : around.search().surveyWithoutStores(named);
    }

    public Timeouts pace() {
        return around.pace();
    }

    public Deadline deadline(Duration length) {
        return around.ticker().deadline(length);
    }

    /** Lets that much time pass, unless the rotation is asked to stop. */
    public void pause(Duration length) {
        around.ticker().pause(length, cancellation);
    }

    public Instant time() {
        return around.clock().instant();
    }

    /** The change is on disk when this returns. */
    public void commit(Consumer<RotationEdit> change) {
        execution.commit(change(change));
    }

    public void commit(Consumer<RotationEdit> change, Consumer<Transaction> alongside) {
        execution.commit(change(change).with(alongside));
    }

    /** For results, which a crash may lose because their steps can be repeated. */
    public void record(Consumer<RotationEdit> change) {
        execution.record(change(change).edit());
    }

    public void note(String note) {
        record(edit -> edit.notes.add(note));
    }

    public void warn(String warning) {
        record(edit -> edit.warnings.add(warning));
    }

    /** Reloads one agent at a time, and waits until its checks have recovered. */
    public void reload(AgentReload reload, String purpose) {
        reload.requireAccepted(purpose, now().terms().accepted());
        synchronized (around.restarts()) {
            cancellation.check();
            reload.awaitRecovery(reload.begin(pace().patience(), pace().command()), pace().recovery(), cancellation);
        }
    }

    public void watching(TrialProgress trial) {
        execution.watching(trial);
    }

    public void doing(String status) {
        execution.doing(status);
    }

    public Consumer<Transaction> activity(String action, String message) {
        return execution.activity(action, message);
    }

    public Consumer<Transaction> tokenNote(TokenSide side, UnaryOperator<TokenNote> change) {
        return draft ->
                TokenNotes.change(draft, now().cluster(), now().token(side).accessor(), change);
    }

    public Change<Rotation> change(Consumer<RotationEdit> change) {
        return Change.of(rotation -> rotation.edit(change.andThen(edit -> edit.updated = time())));
    }
}
