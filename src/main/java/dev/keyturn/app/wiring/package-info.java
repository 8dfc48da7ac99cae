/** Holds the clock, the timeouts and the folder that a workspace runs on. */
@NullMarked
package dev.keyturn.app.wiring;

import org.jspecify.annotations.NullMarked;
