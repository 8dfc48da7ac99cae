/** Finds the way to each node's API and shell. */
@NullMarked
package dev.keyturn.cluster.route;

import org.jspecify.annotations.NullMarked;
