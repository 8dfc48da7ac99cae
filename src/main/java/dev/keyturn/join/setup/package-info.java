/** Prepares what a node needs for either kind of cluster. */
@NullMarked
package dev.keyturn.join.setup;

import org.jspecify.annotations.NullMarked;
