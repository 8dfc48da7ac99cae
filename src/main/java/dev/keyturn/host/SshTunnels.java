package dev.keyturn.host;

import dev.keyturn.base.Deadline;
import dev.keyturn.base.Durations;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.net.Endpoint;
import dev.keyturn.net.FanOut;
import dev.keyturn.net.Tunnel;
import dev.keyturn.net.http.UnixSocket;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Carries each connection through an {@code ssh -W} of its own, over one login for each destination. No port is left
 * listening here, which other users of this machine could dial, and the far side needs no shell.
 */
final class SshTunnels implements AutoCloseable {
    /** A failed login answers for the next ones this long, so that 400 agents cost a dead bastion one timeout. */
    private static final Duration REMEMBERED = Duration.ofSeconds(2);

    private final SshProgram ssh;
    private final Semaphore logins = new Semaphore(SshProgram.MOST_AT_ONCE, true);
    private final Map<String, Link> links = new ConcurrentHashMap<>();
    private final Set<Process> forwards = ConcurrentHashMap.newKeySet();

    SshTunnels(SshProgram ssh) {
        this.ssh = ssh;
    }

    Tunnel through(String destination) {
        return links.computeIfAbsent(destination, Link::new);
    }

    private final class Link implements Tunnel {
        private final HostLogin login;
        private final String destination;
        private final Map<String, Path> localSockets = new ConcurrentHashMap<>();
        private volatile @Nullable Path socket;
        private @Nullable KeyturnException failure;
        private Deadline retry = Deadline.after(Duration.ZERO);

        Link(String destination) {
            this.login = new HostLogin(destination, false);
            this.destination = destination;
        }

        @Override
        public Socket socket(Endpoint endpoint) {
            String target = endpoint.authority();
            return endpoint.socket().isEmpty()
                    ? new ProcessSocket(() -> forward(target), said -> refusal(target, said))
                    : new UnixSocket(target + " on " + destination, () -> forwardSocket(target));
        }

        /**
         * Before OpenSSH 9.4, -W reaches no Unix socket. So a login of Keyturn's own listens on one here, in a folder that
         * nobody else can enter.
         */
        private synchronized Path forwardSocket(String path) throws IOException {
            logIn(ssh::newSocket);
            Path known = localSockets.get(path);
            if (known != null) {
                return known;
            }
            Path master = socket;
            Path local = ssh.newSocket();
            if (master == null || local == null || !ssh.forward(destination, master, local, path)) {
                throw new IOException("ssh cannot forward it");
            }
            localSockets.put(path, local);
            return local;
        }

        /** Removes the forwarded sockets, which ssh leaves behind. */
        private void forgetSockets() {
            localSockets.values().forEach(local -> local.toFile().delete());
            localSockets.clear();
        }

        private Process forward(String target) throws IOException {
            logIn(() -> ssh.socketFor(destination));
            Process process = Hosts.process(ssh.command(destination, socket, "-W", target), ssh.environment)
                    .start();
            forwards.add(process);
            var unused = process.onExit().thenAccept(forwards::remove);
            return process;
        }

        /** Logs in unless an earlier login is still open. */
        private synchronized void logIn(Supplier<@Nullable Path> newSocket) throws IOException {
            Path present = socket;
            if (present != null && Files.exists(present)) {
                return;
            }
            Path shared = newSocket.get();
            if (failure != null && !retry.hasPassed()) {
                throw failure;
            }
            forgetSockets();
            socket = shared;
            failure = null;
            if (shared != null) {
                logins.acquireUninterruptibly();
                try {
                    ProcessRun ended = ssh.run(ssh.command(destination, shared, "-f", "-N"))
                            .orElse(new ProcessRun(-1, "", "no answer within " + Durations.format(ssh.timeout)));
                    if (ended.status() != 0) {
                        failure = login.failure(ended);
                        retry = Deadline.after(REMEMBERED);
                        throw failure;
                    }
                } finally {
                    logins.release();
                }
            }
        }

        private KeyturnException refusal(String target, String said) {
            return said.matches("(?s).*(open failed|open refused|forwarding).*")
                    ? new KeyturnException(
                            ErrorCode.UNREACHABLE,
                            "cannot connect to " + target + " from " + destination,
                            "check that the server listens there, and that this sshd allows TCP forwarding")
                    : login.failure(new ProcessRun(-1, "", said));
        }
    }

    @Override
    public void close() {
        forwards.forEach(Process::destroy);
        FanOut.forEach(links.values(), link -> ssh.hangUp(link.destination, link.socket));
        links.values().forEach(Link::forgetSockets);
    }
}
