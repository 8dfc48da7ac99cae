/** Reads what a single certificate says. */
@NullMarked
package dev.keyturn.pki.x509;

import org.jspecify.annotations.NullMarked;
