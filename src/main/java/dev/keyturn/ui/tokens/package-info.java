/** This package is the Tokens view. */
@NullMarked
package dev.keyturn.ui.tokens;

import org.jspecify.annotations.NullMarked;
