/** Opens the preferences, and wires every job for both front ends. */
@NullMarked
package dev.keyturn.app;

import org.jspecify.annotations.NullMarked;
