/** The first handshake, which gives new CockroachDB nodes a CA and their certificates. */
@NullMarked
package dev.keyturn.join.init;

import org.jspecify.annotations.NullMarked;
