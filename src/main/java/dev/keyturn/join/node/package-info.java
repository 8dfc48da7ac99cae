/** Joins on the new node. */
@NullMarked
package dev.keyturn.join.node;

import org.jspecify.annotations.NullMarked;
