/** Collects certificates from files, ports and clusters. */
@NullMarked
package dev.keyturn.cert.inventory.scan;

import org.jspecify.annotations.NullMarked;
