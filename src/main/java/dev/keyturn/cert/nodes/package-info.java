/** Finds the nodes of either kind of cluster, with their certificate files and ports. */
@NullMarked
package dev.keyturn.cert.nodes;

import org.jspecify.annotations.NullMarked;
