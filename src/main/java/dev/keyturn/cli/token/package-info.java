/** Has the commands for tokens, stores and ghosts. */
@NullMarked
package dev.keyturn.cli.token;

import org.jspecify.annotations.NullMarked;
