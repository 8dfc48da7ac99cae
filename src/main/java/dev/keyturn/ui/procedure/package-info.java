/** Draws a plan and a running procedure of any kind, with their remedies. */
@NullMarked
package dev.keyturn.ui.procedure;

import org.jspecify.annotations.NullMarked;
