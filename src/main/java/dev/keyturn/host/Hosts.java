package dev.keyturn.host;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.WriteObserver;
import dev.keyturn.net.Tunnel;
import java.io.File;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Opens shells on nodes. It is safe for many threads, and closing it ends the connections that they share. */
public final class Hosts implements AutoCloseable {
    /** This is the only command line that a node sees. All else, names and secrets included, follows on standard input. */
    static final String LOADER = "IFS= read -r s && eval \"$(printf %b \"$s\")\"";

    public static final String SEARCH_ROOT = "KEYTURN_SEARCH_ROOT";

    private static final String SETSID = "/usr/bin/setsid";

    final Map<String, String> environment;
    final Duration timeout;
    final WriteObserver writes;
    private final SshProgram ssh;
    private final SshConnections connections;
    private final SshTunnels tunnels;

    /** The timeout bounds making a connection. A read or a write may take three times as long. */
    public Hosts(Map<String, String> environment, Duration timeout, @Nullable String bastion, WriteObserver writes) {
        this.environment = environment;
        this.timeout = timeout;
        this.writes = writes;
        this.ssh = new SshProgram(environment, timeout, bastion);
        this.connections = new SshConnections(ssh);
        this.tunnels = new SshTunnels(ssh);
    }

    /**
     * Returns the folder that stands for / where Keyturn looks for processes and for the usual places of tokens. Returns
     * empty for / itself.
     */
    public static String searchRoot(Map<String, String> environment) {
        return environment.getOrDefault(SEARCH_ROOT, "");
    }

    /** Makes no connection yet. */
    public Tunnel tunnel(String destination) {
        return tunnels.through(destination);
    }

    /** Makes no connection yet. */
    public Host open(HostLogin login) {
        return open(login, searchRoot());
    }

    /** Makes no connection yet. The root is {@link #searchRoot} with its fields filled in for that node. */
    public Host open(HostLogin login, String root) {
        return new Host(this, login, root);
    }

    public String searchRoot() {
        return searchRoot(environment);
    }

    Optional<ProcessRun> exchange(
            HostLogin login, byte[] input, boolean holdInput, Duration limit, Cancellation cancellation) {
        Function<List<String>, Optional<ProcessRun>> run = command -> {
            try {
                // In a session of its own, a command is not ended by the Ctrl-C that only asks Keyturn to pause. sudo
                // may need the terminal.
                boolean apart = holdInput && !command.get(0).equals("sudo") && new File(SETSID).canExecute();
                List<String> words = apart
                        ? Stream.concat(Stream.of(SETSID), command.stream()).toList()
                        : command;
                return ProcessRun.run(process(words, environment), input, holdInput, limit, cancellation);
            } catch (IOException e) {
                throw new KeyturnException(
                        command.get(0).equals("sudo") ? ErrorCode.SUDO_REFUSED : ErrorCode.HOST_UNREACHABLE,
                        "cannot start " + command.get(0) + " on this workstation",
                        "check that it is installed",
                        e);
            }
        };
        List<String> shell = login.sudo() ? List.of("sudo", "-n", "sh", "-c", LOADER) : List.of("sh", "-c", LOADER);
        return login.ssh() == null
                ? run.apply(shell)
                : connections.through(login.ssh(), PlainText.shellLine(shell), run);
    }

    /** Starts in the home folder, as a login over ssh does. */
    static ProcessBuilder process(List<String> command, Map<String, String> environment) {
        File home = new File(System.getProperty("user.home"));
        ProcessBuilder builder = new ProcessBuilder(command).directory(home.isDirectory() ? home : null);
        builder.environment().putAll(environment);
        return builder;
    }

    @Override
    public void close() {
        connections.close();
        tunnels.close();
        ssh.close();
    }
}
