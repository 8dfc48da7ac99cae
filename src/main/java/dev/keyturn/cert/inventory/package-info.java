/** Describes the certificates that exist, and what is wrong with them. */
@NullMarked
package dev.keyturn.cert.inventory;

import org.jspecify.annotations.NullMarked;
