/** Chooses between the window and a command. */
@NullMarked
package dev.keyturn;

import org.jspecify.annotations.NullMarked;
