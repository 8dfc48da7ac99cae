/** Prints plans and procedures of every kind. */
@NullMarked
package dev.keyturn.cli.procedure;

import org.jspecify.annotations.NullMarked;
