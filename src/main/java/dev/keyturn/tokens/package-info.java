/** A cluster's tokens, and who holds them. */
@NullMarked
package dev.keyturn.tokens;

import org.jspecify.annotations.NullMarked;
