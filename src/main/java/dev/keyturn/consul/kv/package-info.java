/** Reads and writes Consul's KV. */
@NullMarked
package dev.keyturn.consul.kv;

import org.jspecify.annotations.NullMarked;
