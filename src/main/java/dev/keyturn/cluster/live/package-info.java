/** Connects to a saved cluster, its datacenters and its agents. */
@NullMarked
package dev.keyturn.cluster.live;

import org.jspecify.annotations.NullMarked;
