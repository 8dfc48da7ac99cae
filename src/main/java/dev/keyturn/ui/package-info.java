/** This package is the window's shell: the stage, the lock, and the sidebar over the views. */
@NullMarked
package dev.keyturn.ui;

import org.jspecify.annotations.NullMarked;
