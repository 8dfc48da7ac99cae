/** Opens the window. */
@NullMarked
package dev.keyturn.ui;

import org.jspecify.annotations.NullMarked;
