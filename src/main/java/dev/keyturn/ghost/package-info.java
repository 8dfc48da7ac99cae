/** Finds where an agent and the catalog have come apart, and repairs it. */
@NullMarked
package dev.keyturn.ghost;

import org.jspecify.annotations.NullMarked;
