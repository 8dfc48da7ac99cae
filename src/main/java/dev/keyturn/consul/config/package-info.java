/** Reads an agent's configuration and data directory as Consul does. */
@NullMarked
package dev.keyturn.consul.config;

import org.jspecify.annotations.NullMarked;
