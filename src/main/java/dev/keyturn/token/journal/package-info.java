/** Records a rotation, and issues, deletes and restores its two tokens. */
@NullMarked
package dev.keyturn.token.journal;

import org.jspecify.annotations.NullMarked;
