/** Sends calls to Consul, and reads its replies and errors. */
@NullMarked
package dev.keyturn.consul.client;

import org.jspecify.annotations.NullMarked;
