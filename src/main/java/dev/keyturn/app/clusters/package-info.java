/** Adds, changes, shares and connects saved clusters. */
@NullMarked
package dev.keyturn.app.clusters;

import org.jspecify.annotations.NullMarked;
