/** Shows and rotates the key that Consul's gossip is encrypted with. */
@NullMarked
package dev.keyturn.gossip;

import org.jspecify.annotations.NullMarked;
