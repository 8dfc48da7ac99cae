/** Lists the commands, and runs one. */
@NullMarked
package dev.keyturn.cli;

import org.jspecify.annotations.NullMarked;
