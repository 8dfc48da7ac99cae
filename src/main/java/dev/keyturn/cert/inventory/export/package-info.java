/** Writes an inventory in each export format. */
@NullMarked
package dev.keyturn.cert.inventory.export;

import org.jspecify.annotations.NullMarked;
