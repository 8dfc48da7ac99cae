/** This package is the command line. Each command is one class, which prints a table or JSON. */
@NullMarked
package dev.keyturn.cli;

import org.jspecify.annotations.NullMarked;
