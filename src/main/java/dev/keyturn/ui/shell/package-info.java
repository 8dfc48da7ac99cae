/** Holds the sidebar, the menus and the search around the views. */
@NullMarked
package dev.keyturn.ui.shell;

import org.jspecify.annotations.NullMarked;
