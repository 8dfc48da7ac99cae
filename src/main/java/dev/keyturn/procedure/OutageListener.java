package dev.keyturn.procedure;

import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.procedure.model.ProgressListener;
import dev.keyturn.procedure.model.Status;
import dev.keyturn.procedure.model.TrialProgress;
import java.util.Optional;
import java.util.function.Consumer;

/** Passes progress on. While the servers do not answer, it says that in place of the step that waits for them. */
final class OutageListener implements ProgressListener {
    private final ProgressListener listener;
    private final Consumer<Status> beforeEachChange;
    private Optional<String> outage = Optional.empty();
    private String step = "";

    OutageListener(ConsulCluster cluster, ProgressListener listener, Consumer<Status> beforeEachChange) {
        this.listener = listener;
        this.beforeEachChange = beforeEachChange;
        cluster.onOutage(this::waiting);
    }

    @Override
    public void changed(Status status) {
        beforeEachChange.accept(status);
        listener.changed(status);
    }

    @Override
    public synchronized void doing(String activity) {
        step = activity;
        if (outage.isEmpty()) {
            listener.doing(activity);
        }
    }

    @Override
    public void watching(TrialProgress trial) {
        listener.watching(trial);
    }

    private synchronized void waiting(Optional<String> reason) {
        outage = reason;
        listener.doing(reason.orElse(step));
    }
}
