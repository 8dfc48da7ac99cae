/** Knows Consul's certificates and its Connect CA. */
@NullMarked
package dev.keyturn.consul.tls;

import org.jspecify.annotations.NullMarked;
