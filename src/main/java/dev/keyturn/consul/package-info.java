/** A typed client for Consul's HTTP API. Every quirk of the server, old or new, ends here. */
@NullMarked
package dev.keyturn.consul;

import org.jspecify.annotations.NullMarked;
