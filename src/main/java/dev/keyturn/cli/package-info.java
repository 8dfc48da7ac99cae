/** The command line: one class per command, with tables and JSON. */
@NullMarked
package dev.keyturn.cli;

import org.jspecify.annotations.NullMarked;
