/** Lists tokens, and finds their holders. */
@NullMarked
package dev.keyturn.token.inventory;

import org.jspecify.annotations.NullMarked;
