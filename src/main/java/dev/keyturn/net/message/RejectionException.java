package dev.keyturn.net.message;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.net.Endpoint;
import java.util.List;
import java.util.stream.Stream;

/** A listener's answer other than 200. Its body is three lines of text: the code, the message and the hint. */
public final class RejectionException extends KeyturnException {
    static final int MALFORMED = 400;
    static final int REFUSED = 403;
    public static final int FAILED = 500;
    public static final int BUSY = 503;

    private final int status;

    public RejectionException(int status, ErrorCode code, String message, String hint) {
        super(code, message, hint);
        this.status = status;
    }

    public static RejectionException refused(ErrorCode code, String message, String hint) {
        return new RejectionException(REFUSED, code, message, hint);
    }

    static RejectionException of(Endpoint peer, int status, byte[] body) {
        List<String> lines = new String(body, UTF_8)
                .lines()
                .map(line -> PlainText.shorten(PlainText.line(line), 600))
                .toList();
        return lines.size() == 3 && lines.get(0).matches("[a-z-]{1,40}")
                ? new RejectionException(
                        status,
                        ErrorCode.named(lines.get(0)).orElse(ErrorCode.LISTENER_REFUSED),
                        lines.get(1),
                        lines.get(2))
                : new RejectionException(
                        status,
                        ErrorCode.NOT_KEYTURN,
                        peer.authority() + " answered " + status + ", and not as Keyturn does",
                        "check the address and port");
    }

    public int status() {
        return status;
    }

    /** Returns whether the request was turned down, as opposed to tried and failed. */
    public boolean isFinal() {
        return status < FAILED;
    }

    byte[] body() {
        return Stream.of(code().word(), getMessage(), hint())
                .map(line -> PlainText.line(line) + "\n")
                .collect(joining())
                .getBytes(UTF_8);
    }
}
