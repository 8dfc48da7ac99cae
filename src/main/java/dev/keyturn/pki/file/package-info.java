/** Reads and writes certificates and keys in every usual form. */
@NullMarked
package dev.keyturn.pki.file;

import org.jspecify.annotations.NullMarked;
