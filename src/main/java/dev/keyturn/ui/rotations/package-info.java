/** The Rotations view and the rotation wizard. */
@NullMarked
package dev.keyturn.ui.rotations;

import org.jspecify.annotations.NullMarked;
