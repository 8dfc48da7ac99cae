package dev.keyturn.base;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/** An expected failure, with a stable code, a message that says what failed and where, and what to do next. */
public class KeyturnException extends RuntimeException {
    private final ErrorCode code;
    private final String hint;

    public KeyturnException(ErrorCode code, String message, String hint) {
        this(code, message, hint, null);
    }

    public KeyturnException(ErrorCode code, String message, String hint, @Nullable Throwable cause) {
        super(message, cause);
        this.code = code;
        this.hint = hint;
    }

    public ErrorCode code() {
        return code;
    }

    /** Returns what to do next, or empty where there is nothing to add. */
    public String hint() {
        return hint;
    }

    @Override
    public String getMessage() {
        return requireNonNull(super.getMessage());
    }

    /** Returns the same failure, with a clause about what it has left behind. */
    public KeyturnException adding(String consequence) {
        return new KeyturnException(code, getMessage() + "; " + consequence, hint, this);
    }

    public String messageAndHint() {
        return hint.isEmpty() ? getMessage() : getMessage() + "; " + hint;
    }
}
