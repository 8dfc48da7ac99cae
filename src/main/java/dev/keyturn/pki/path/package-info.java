/** Builds and judges certificate paths, by the standard and as Go does. */
@NullMarked
package dev.keyturn.pki.path;

import org.jspecify.annotations.NullMarked;
