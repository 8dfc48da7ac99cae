/** The dialog that adds or edits a cluster. */
@NullMarked
package dev.keyturn.ui.connect;

import org.jspecify.annotations.NullMarked;
