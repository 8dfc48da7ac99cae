/** Verifies the other end of a TLS connection. */
@NullMarked
package dev.keyturn.net.tls;

import org.jspecify.annotations.NullMarked;
