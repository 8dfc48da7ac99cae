/** Admits and renews nodes. */
@NullMarked
package dev.keyturn.join.listener;

import org.jspecify.annotations.NullMarked;
