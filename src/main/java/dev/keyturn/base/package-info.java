/** Holds what every package needs: secrets, error codes, blockers, time, and careful reads and writes. */
@NullMarked
package dev.keyturn.base;

import org.jspecify.annotations.NullMarked;
