/** Holds the terminal and the manners that every command has. */
@NullMarked
package dev.keyturn.cli.common;

import org.jspecify.annotations.NullMarked;
