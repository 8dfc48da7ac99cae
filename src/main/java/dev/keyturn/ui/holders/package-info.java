/** Draws a token with its holders, and lets the administrator pick holders and nodes. */
@NullMarked
package dev.keyturn.ui.holders;

import org.jspecify.annotations.NullMarked;
