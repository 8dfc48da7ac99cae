/** Has the commands for joining, renewing and the first handshake. */
@NullMarked
package dev.keyturn.cli.join;

import org.jspecify.annotations.NullMarked;
