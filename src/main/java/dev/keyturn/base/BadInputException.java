package dev.keyturn.base;

/** What the user typed or pointed at cannot be used. Nothing has been changed. */
public final class BadInputException extends KeyturnException {
    public BadInputException(String message, String hint) {
        super("bad-input", message, hint);
    }

    public BadInputException(String message, String hint, Throwable cause) {
        super("bad-input", message, hint, cause);
    }
}
