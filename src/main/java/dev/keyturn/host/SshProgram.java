package dev.keyturn.host;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs the system's ssh, with the options that every call has, and keeps the sockets of its shared connections. */
final class SshProgram implements AutoCloseable {
    /** This stays below sshd's default MaxStartups, which a jump host would otherwise reach. */
    static final int MOST_AT_ONCE = 8;

    private static final Logger LOG = Logger.getLogger(SshProgram.class.getName());

    final Map<String, String> environment;
    final Duration timeout;

    private final @Nullable String bastion;
    private final Map<String, List<String>> settings = new ConcurrentHashMap<>();
    private int sockets;
    private @Nullable Path folder;

    SshProgram(Map<String, String> environment, Duration timeout, @Nullable String bastion) {
        this.environment = environment;
        this.timeout = timeout;
        this.bastion = bastion;
    }

    /**
     * Returns the command line up to the destination. Any but the bastion is reached through that, unless the
     * administrator's config has a way of its own.
     */
    List<String> command(String destination, @Nullable Path socket, String... more) {
        long seconds = Math.max(1, timeout.toSeconds());
        List<String> options = new ArrayList<>(List.of(
                "BatchMode=yes",
                "StrictHostKeyChecking=yes",
                "ConnectTimeout=" + seconds,
                "ServerAliveInterval=" + seconds,
                "ClearAllForwardings=yes",
                "RemoteCommand=none"));
        if (socket != null) {
            // The limit ends a connection that a killed Keyturn leaves behind.
            options.addAll(List.of("ControlMaster=auto", "ControlPath=" + socket, "ControlPersist=60"));
        }
        if (bastion != null
                && !bastion.equals(destination)
                && !isSet(destination, "proxyjump")
                && !isSet(destination, "proxycommand")) {
            // ProxyJump would not pass these options on, and might ask questions.
            String jump = PlainText.shellLine(command(bastion, null, "-W", "[\0h]:\0p"));
            options.add("ProxyCommand=" + jump.replace("%", "%%").replace('\0', '%'));
        }
        List<String> command = new ArrayList<>(List.of(program(), "-T"));
        options.forEach(option -> command.addAll(List.of("-o", option)));
        command.addAll(List.of(more));
        command.addAll(List.of("--", destination));
        return command;
    }

    /** Returns null where the administrator's config shares connections itself, or sharing is impossible. */
    @Nullable
    Path socketFor(String destination) {
        return File.separatorChar != '/' || isSet(destination, "controlpath") ? null : newSocket();
    }

    void hangUp(String destination, @Nullable Path socket) {
        if (socket != null && Files.exists(socket)) {
            ask("-o", "ControlPath=" + socket, "-O", "exit", "--", destination);
        }
    }

    /** Has a shared connection carry a socket here to one there. The administrator's config would add its own forwardings. */
    boolean forward(String destination, Path shared, Path local, String remote) {
        String forwarding = local + ":" + remote;
        ask("-F", "none", "-o", "ControlPath=" + shared, "-O", "forward", "-L", forwarding, "--", destination);
        return Files.exists(local);
    }

    private boolean isSet(String destination, String option) {
        if (!settings.containsKey(destination)) {
            settings.put(destination, ask("-G", "--", destination).lines().toList());
        }
        return settings.getOrDefault(destination, List.of()).stream()
                .anyMatch(line -> line.startsWith(option + " ") && !line.equals(option + " none"));
    }

    synchronized @Nullable Path newSocket() {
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

    /** Runs a command line of ssh with no input. Returns empty if it outlasted the timeout. */
    Optional<ProcessRun> run(List<String> command) throws IOException {
        return ProcessRun.run(Hosts.process(command, environment), new byte[0], false, timeout, Cancellation.never());
    }

    private String ask(String... arguments) {
        List<String> command =
                Stream.concat(Stream.of(program()), Stream.of(arguments)).toList();
        try {
            return run(command).map(ProcessRun::output).orElse("");
        } catch (IOException e) {
            LOG.log(Level.WARNING, "ssh could not be run", e);
            return "";
        }
    }

    private String program() {
        String path = environment.getOrDefault("PATH", environment.getOrDefault("Path", "/usr/bin:/bin"));
        return Stream.of(path.split(File.pathSeparator, -1))
                .flatMap(each -> Stream.of(new File(each, "ssh"), new File(each, "ssh.exe")))
                .filter(file -> file.isAbsolute() && file.isFile() && file.canExecute())
                .map(File::getPath)
                .findFirst()
                .orElseThrow(() ->
                        new KeyturnException(ErrorCode.NO_SSH, "there is no ssh on PATH", "install OpenSSH's client"));
    }

    /** This is to be called once every connection has been hung up. */
    @Override
    public synchronized void close() {
        if (folder != null) {
            Path own = folder;
            // Each connection removes its socket as it ends.
            Cancellation.never()
                    .waitUntil(Duration.ofSeconds(1), () -> own.toFile().delete());
            folder = null;
        }
    }
}
