/** This package is the view that the window opens on. */
@NullMarked
package dev.keyturn.ui.overview;

import org.jspecify.annotations.NullMarked;
