/** Replaces a cluster's CA in the order that keeps it running, and rotates Consul's Connect root. */
@NullMarked
package dev.keyturn.cert.rollover;

import org.jspecify.annotations.NullMarked;
