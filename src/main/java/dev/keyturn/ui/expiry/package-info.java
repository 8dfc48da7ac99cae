/** The timeline and its table. */
@NullMarked
package dev.keyturn.ui.expiry;

import org.jspecify.annotations.NullMarked;
