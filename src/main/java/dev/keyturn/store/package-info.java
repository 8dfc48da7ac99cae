/** Keeps the preferences as encrypted rows, and migrates those of earlier releases. */
@NullMarked
package dev.keyturn.store;

import org.jspecify.annotations.NullMarked;
