package dev.keyturn.hosts;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.KeyturnException;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs the system's ssh, with one shared connection for each destination and only so many open at once. */
final class SshConnections implements AutoCloseable {
    /** Below sshd's default MaxStartups, which a jump host would otherwise reach. */
    static final int MOST_OPEN = 8;

    private static final Logger LOG = Logger.getLogger(SshConnections.class.getName());

    private final Map<String, String> environment;
    private final Duration timeout;
    private final Semaphore permits = new Semaphore(MOST_OPEN, true);
    private final Map<String, Link> links = new ConcurrentHashMap<>();
    /** Open and not in use, longest idle first. */
    private final Set<Link> idle = new LinkedHashSet<>();

    private int open;
    private int sockets;
    private @Nullable Path folder;

    private static final class Link {
        final String destination;
        final ReentrantLock turn = new ReentrantLock();
        /** Null where the administrator's config shares connections itself, or sharing is impossible. */
        @Nullable
        Path socket;

        Link(String destination) {
            this.destination = destination;
        }
    }

    SshConnections(Map<String, String> environment, Duration timeout) {
        this.environment = environment;
        this.timeout = timeout;
    }

    /** Hands over the command line that runs the remote command there. */
    <T> T through(String destination, String remoteCommand, Function<List<String>, T> use) {
        Link link = links.computeIfAbsent(destination, Link::new);
        link.turn.lock();
        permits.acquireUninterruptibly();
        boolean fresh = take(link);
        try {
            if (fresh) {
                link.socket = sharesItself(destination) ? null : newSocket();
            }
            return use.apply(command(link, remoteCommand));
        } finally {
            synchronized (this) {
                idle.add(link);
            }
            permits.release();
            link.turn.unlock();
        }
    }

    /** Whether the link has to be opened. The one that has been idle longest makes room. */
    private synchronized boolean take(Link link) {
        if (idle.remove(link)) {
            return false;
        }
        if (open == MOST_OPEN) {
            Link oldest = idle.iterator().next();
            idle.remove(oldest);
            hangUp(oldest);
        } else {
            open++;
        }
        return true;
    }

    private List<String> command(Link link, String remoteCommand) {
        long seconds = Math.max(1, timeout.toSeconds());
        List<String> options = new ArrayList<>(List.of(
                "BatchMode=yes",
                "StrictHostKeyChecking=yes",
                "ConnectTimeout=" + seconds,
                "ServerAliveInterval=" + seconds,
                "ClearAllForwardings=yes",
                "RemoteCommand=none"));
        if (link.socket != null) {
            // The limit ends a connection that a killed Keyturn leaves behind.
            options.addAll(List.of("ControlMaster=auto", "ControlPath=" + link.socket, "ControlPersist=60"));
        }
        List<String> command = new ArrayList<>(List.of(program(), "-T"));
        options.forEach(option -> command.addAll(List.of("-o", option)));
        command.addAll(List.of("--", link.destination, remoteCommand));
        return command;
    }

    private boolean sharesItself(String destination) {
        return ask("-G", "--", destination)
                .lines()
                .anyMatch(line -> line.startsWith("controlpath ") && !line.equals("controlpath none"));
    }

    private synchronized @Nullable Path newSocket() {
        if (File.separatorChar != '/') {
            return null;
        }
        try {
            if (folder == null) {
                // Not the temporary folder of Java, whose name can be too long for a socket.
                folder = Files.createTempDirectory(Path.of("/tmp"), "keyturn-ssh");
            }
            return folder.resolve(Integer.toString(sockets++));
        } catch (IOException e) {
            LOG.log(Level.WARNING, "ssh connections are not shared", e);
            return null;
        }
    }

    private void hangUp(Link link) {
        if (link.socket != null && Files.exists(link.socket)) {
            ask("-o", "ControlPath=" + link.socket, "-O", "exit", "--", link.destination);
        }
    }

    private String ask(String... arguments) {
        List<String> command =
                Stream.concat(Stream.of(program()), Stream.of(arguments)).toList();
        try {
            return Exchange.run(Hosts.process(command, environment), new byte[0], false, timeout, Cancellation.never())
                    .map(Exchange::output)
                    .orElse("");
        } catch (IOException e) {
            LOG.log(Level.WARNING, "ssh could not be run", e);
            return "";
        }
    }

    private String program() {
        return Stream.of(environment
                        .getOrDefault("PATH", environment.getOrDefault("Path", "/usr/bin:/bin"))
                        .split(File.pathSeparator, -1))
                .flatMap(each -> Stream.of(new File(each, "ssh"), new File(each, "ssh.exe")))
                .filter(file -> file.isAbsolute() && file.isFile() && file.canExecute())
                .map(File::getPath)
                .findFirst()
                .orElseThrow(
                        () -> new KeyturnException("no-ssh", "there is no ssh on PATH", "install OpenSSH's client"));
    }

    @Override
    public synchronized void close() {
        links.values().forEach(this::hangUp);
        if (folder != null) {
            Path own = folder;
            // Each connection removes its socket as it ends.
            Cancellation.never()
                    .waitUntil(Duration.ofSeconds(1), () -> own.toFile().delete());
            folder = null;
        }
    }
}
