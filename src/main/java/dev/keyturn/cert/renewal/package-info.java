/** Replaces nodes' certificates and CA files from the console, one node at a time, and journals it. */
@NullMarked
package dev.keyturn.cert.renewal;

import org.jspecify.annotations.NullMarked;
