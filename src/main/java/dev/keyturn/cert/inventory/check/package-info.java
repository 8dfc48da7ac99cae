/** Judges certificates, keys and trust. */
@NullMarked
package dev.keyturn.cert.inventory.check;

import org.jspecify.annotations.NullMarked;
