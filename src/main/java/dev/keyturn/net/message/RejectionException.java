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
    private static final int REFUSED = 403;
    private static final int FAILED = 500;
    public static final int BUSY = 503;

    private final int status;

    public RejectionException(int status, ErrorCode code, String message, String hint) {
        super(code, message, hint);
        this.status = status;
    }

    public static RejectionException refused(ErrorCode code, String message, String hint) {
        return new RejectionException(REFUSED, code, message, hint);
    }

    /** The same request may succeed later. */
    public static RejectionException busy(ErrorCode code, String message, String hint) {
        return new RejectionException(BUSY, code, message, hint);
    }

    static RejectionException failed(ErrorCode code, String message) {
        return new RejectionException(
                FAILED, code, message, "see what Keyturn says at the listener's end, then run this again");
    }

    static RejectionException of(Endpoint peer, int status, byte[] body) {
        List<String> lines = new String(body, UTF_8)
                .lines()
                .map(line -> PlainText.shorten(PlainText.line(line), 600))
                .toList();
        if (lines.size() != 3 || !lines.get(0).matches("[a-z-]{1,40}")) {
            String message = peer.authority() + " answered " + status + ", and not as Keyturn does";
            return new RejectionException(status, ErrorCode.NOT_KEYTURN, message, "check the address and port");
        }
        ErrorCode code = ErrorCode.named(lines.get(0)).orElse(ErrorCode.LISTENER_REFUSED);
        return new RejectionException(status, code, lines.get(1), lines.get(2));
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
