/** Describes join tokens, and what is stored about them. */
@NullMarked
package dev.keyturn.join.token;

import org.jspecify.annotations.NullMarked;
