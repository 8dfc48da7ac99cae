/** Derives the key from the passphrase, seals a file with it, and locks the state folder. */
@NullMarked
package dev.keyturn.store.file;

import org.jspecify.annotations.NullMarked;
