/** The first handshake, which gives new CockroachDB nodes a CA and their certificates. */
@NullMarked
package dev.keyturn.bootstrap;

import org.jspecify.annotations.NullMarked;
