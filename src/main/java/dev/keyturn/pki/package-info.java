/** Reads, names and issues certificates and keys. */
@NullMarked
package dev.keyturn.pki;

import org.jspecify.annotations.NullMarked;
