/** Checks and serves each kind of holder. */
@NullMarked
package dev.keyturn.token.delivery;

import org.jspecify.annotations.NullMarked;
