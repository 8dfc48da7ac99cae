package dev.keyturn.pki.file;

import dev.keyturn.base.BadInputException;

/** A part of a file is encrypted, and no password was given. */
final class PasswordWantedException extends BadInputException {
    PasswordWantedException(String what) {
        super(what + " is encrypted", "give its password");
    }
}
