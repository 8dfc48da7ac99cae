/** Learns what a TLS port serves, without trusting it. */
@NullMarked
package dev.keyturn.net.probe;

import org.jspecify.annotations.NullMarked;
