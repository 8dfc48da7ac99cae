/** Reads, writes and runs things on a machine. */
@NullMarked
package dev.keyturn.hosts;

import org.jspecify.annotations.NullMarked;
