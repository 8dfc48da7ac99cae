/** Revoking a leaked token from the window, and what follows it. */
@NullMarked
package dev.keyturn.ui.leak;

import org.jspecify.annotations.NullMarked;
