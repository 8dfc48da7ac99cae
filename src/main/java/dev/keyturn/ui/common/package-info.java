/** Holds the controls, texts and dialogs that every view uses. */
@NullMarked
package dev.keyturn.ui.common;

import org.jspecify.annotations.NullMarked;
