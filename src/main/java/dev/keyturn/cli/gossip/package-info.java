/** The commands for Consul's gossip key. */
@NullMarked
package dev.keyturn.cli.gossip;

import org.jspecify.annotations.NullMarked;
