package dev.keyturn.host;

import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs commands through ssh, with one shared connection for each destination and only so many open at once. */
final class SshConnections implements AutoCloseable {
    private final SshProgram ssh;
    private final Semaphore permits = new Semaphore(SshProgram.MOST_AT_ONCE, true);
    private final Map<String, Link> links = new ConcurrentHashMap<>();

    /** These links are open and not in use. The one that has been idle longest comes first. */
    private final Set<Link> idle = new LinkedHashSet<>();

    private int open;

    private static final class Link {
        final String destination;
        final ReentrantLock turn = new ReentrantLock();

        @Nullable
        Path socket;

        Link(String destination) {
            this.destination = destination;
        }
    }

    SshConnections(SshProgram ssh) {
        this.ssh = ssh;
    }

    /** Hands over the command line that runs the remote command there. */
    <T> T through(String destination, String remoteCommand, Function<List<String>, T> use) {
        Link link = links.computeIfAbsent(destination, Link::new);
        link.turn.lock();
        permits.acquireUninterruptibly();
        boolean fresh = take(link);
        try {
            if (fresh) {
                link.socket = ssh.socketFor(destination);
            }
            return use.apply(Stream.concat(ssh.command(destination, link.socket).stream(), Stream.of(remoteCommand))
                    .toList());
        } finally {
            synchronized (this) {
                idle.add(link);
            }
            permits.release();
            link.turn.unlock();
        }
    }

    /** Returns whether the link has to be opened. The one that has been idle longest makes room. */
    private synchronized boolean take(Link link) {
        if (idle.remove(link)) {
            return false;
        }
        if (open == SshProgram.MOST_AT_ONCE) {
            Link oldest = idle.iterator().next();
            idle.remove(oldest);
            ssh.hangUp(oldest.destination, oldest.socket);
        } else {
            open++;
        }
        return true;
    }

    @Override
    public synchronized void close() {
        links.values().forEach(link -> ssh.hangUp(link.destination, link.socket));
    }
}
