/** Reads the files and ports that are to be inspected or watched. */
@NullMarked
package dev.keyturn.cert.inventory.source;

import org.jspecify.annotations.NullMarked;
