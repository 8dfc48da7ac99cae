/** This package opens the preferences and wires the jobs. Both front ends start here. */
@NullMarked
package dev.keyturn.workspace;

import org.jspecify.annotations.NullMarked;
