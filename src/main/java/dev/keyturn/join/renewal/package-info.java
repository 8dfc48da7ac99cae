/** Keeps a certificate fresh on the node that uses it, without any preferences. */
@NullMarked
package dev.keyturn.join.renewal;

import org.jspecify.annotations.NullMarked;
