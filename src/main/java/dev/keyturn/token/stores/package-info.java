/** Reads, writes and lists the entries of secret stores. */
@NullMarked
package dev.keyturn.token.stores;

import org.jspecify.annotations.NullMarked;
