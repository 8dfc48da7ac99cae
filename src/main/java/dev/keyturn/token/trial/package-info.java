/** Deletes the outgoing token, watches for damage, and restores it. */
@NullMarked
package dev.keyturn.token.trial;

import org.jspecify.annotations.NullMarked;
