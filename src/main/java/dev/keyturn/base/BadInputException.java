package dev.keyturn.base;

/**
 * Something that the user typed or pointed at cannot be used. Nothing has been changed. The message may quote the input: whatever
 * is shaped like a secret, as one given in the wrong place would be, is redacted here.
 */
public class BadInputException extends KeyturnException {
    public BadInputException(String message, String hint) {
        super(ErrorCode.BAD_INPUT, PlainText.hideSecrets(message), hint);
    }

    public BadInputException(String message, String hint, Throwable cause) {
        super(ErrorCode.BAD_INPUT, PlainText.hideSecrets(message), hint, cause);
    }
}
