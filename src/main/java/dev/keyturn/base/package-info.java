/** Holds what every package needs: secrets, error codes, blockers and time. */
@NullMarked
package dev.keyturn.base;

import org.jspecify.annotations.NullMarked;
