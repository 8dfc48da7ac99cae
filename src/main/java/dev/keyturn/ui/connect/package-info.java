/** This package has the dialogs that add or edit a cluster. */
@NullMarked
package dev.keyturn.ui.connect;

import org.jspecify.annotations.NullMarked;
