/** Describes a saved cluster of either kind. */
@NullMarked
package dev.keyturn.cluster.saved;

import org.jspecify.annotations.NullMarked;
