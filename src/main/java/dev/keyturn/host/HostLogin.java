package dev.keyturn.host;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Tells how a shell on a node is had.
 *
 * @param ssh the destination as ssh takes it; null for this workstation
 */
public record HostLogin(@Nullable String ssh, boolean sudo) {
    private static final Pattern DESTINATION = Pattern.compile("[\\p{L}\\p{N}_\\[][\\p{L}\\p{N}_.@:/%+=\\[\\]-]*");
    private static final Pattern WITH_PORT = Pattern.compile("[^:]+:\\d+");

    public HostLogin {
        if (ssh != null && !DESTINATION.matcher(ssh).matches()) {
            throw new BadInputException(
                    "'" + ssh + "' is not an ssh destination",
                    "write [USER@]HOST or ssh://[USER@]HOST:PORT; options such as a key or a jump host belong in your ssh config");
        }
        if (ssh != null && WITH_PORT.matcher(ssh).matches()) {
            throw new BadInputException("ssh does not take a port in that form", "write it like ssh://USER@HOST:2222");
        }
    }

    /** Names the reason why no shell was had. */
    KeyturnException failure(ProcessRun exchange) {
        String said = exchange.errors();
        List<String> lines = said.lines().filter(line -> !line.isBlank()).toList();
        String last = lines.isEmpty()
                ? "exit status " + exchange.status()
                : PlainText.excerpt(lines.get(lines.size() - 1), 200);
        String byHand = "'ssh " + ssh + "'";
        if (ScriptOutput.began(exchange.output())) {
            return new KeyturnException(
                    ErrorCode.HOST_UNREACHABLE, "the shell on " + where() + " broke off: " + last, "try again");
        }
        if (said.contains("HAS CHANGED") || said.contains("has changed and") || said.contains("REVOKED HOST KEY")) {
            return new KeyturnException(
                    ErrorCode.HOST_KEY_CHANGED,
                    "the host key of " + ssh + " is not the one that ssh knows",
                    "find out why before you trust it; " + byHand + " shows both");
        }
        if (said.contains("Host key verification failed")) {
            return new KeyturnException(
                    ErrorCode.HOST_KEY_UNKNOWN,
                    "ssh does not know the host key of " + ssh,
                    "run " + byHand + " once and compare the fingerprint, or add the key to known_hosts");
        }
        if (ssh != null && (said.contains("Permission denied (") || said.contains("authentication failures"))) {
            return new KeyturnException(
                    ErrorCode.HOST_LOGIN_REFUSED,
                    ssh + " refused the login",
                    "load a key into ssh-agent or name one in your ssh config; Keyturn answers no password prompt");
        }
        if (sudo && said.contains("sudo")) {
            return new KeyturnException(
                    ErrorCode.SUDO_REFUSED,
                    "sudo on " + where() + " refused: " + last,
                    "let that user run sh through sudo without a password or a terminal, or leave sudo out");
        }
        return new KeyturnException(
                ErrorCode.HOST_UNREACHABLE,
                (ssh == null ? "no shell on " : "ssh cannot reach ") + where() + ": " + last,
                ssh == null ? "" : "check that " + byHand + " works from this workstation");
    }

    String where() {
        return ssh == null ? "this workstation" : ssh;
    }

    @Override
    public String toString() {
        return (ssh == null ? "local" : "ssh " + ssh) + (sudo ? ", with sudo" : "");
    }
}
