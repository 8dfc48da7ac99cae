/** Reads, writes and runs things on a machine. */
@NullMarked
package dev.keyturn.host;

import org.jspecify.annotations.NullMarked;
