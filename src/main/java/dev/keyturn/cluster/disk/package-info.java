/** Reads a node's files, and reloads its server. */
@NullMarked
package dev.keyturn.cluster.disk;

import org.jspecify.annotations.NullMarked;
