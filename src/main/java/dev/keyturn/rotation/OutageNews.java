package dev.keyturn.rotation;

import dev.keyturn.cluster.ConsulCluster;
import java.util.Optional;

/** While the servers do not answer, it says that in place of the step that waits for them. */
final class OutageNews implements RotationListener {
    private final RotationListener listener;
    private Optional<String> outage = Optional.empty();
    private String step = "";

    private OutageNews(RotationListener listener) {
        this.listener = listener;
    }

    static RotationListener of(ConsulCluster cluster, RotationListener listener) {
        OutageNews news = new OutageNews(listener);
        cluster.onOutage(news::waiting);
        return news;
    }

    @Override
    public void changed(Rotation rotation) {
        listener.changed(rotation);
    }

    @Override
    public synchronized void doing(String status) {
        step = status;
        if (outage.isEmpty()) {
            listener.doing(status);
        }
    }

    private synchronized void waiting(Optional<String> status) {
        outage = status;
        listener.doing(status.orElse(step));
    }
}
