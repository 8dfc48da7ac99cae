/** The encrypted store. Its sections are opaque here; each belongs to a package above. */
@NullMarked
package dev.keyturn.preferences;

import org.jspecify.annotations.NullMarked;
