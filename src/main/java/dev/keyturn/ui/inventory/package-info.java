/** Covers what the Overview, Authorities and Expiry views share: the last scan, its header and its dialogs. */
@NullMarked
package dev.keyturn.ui.inventory;

import org.jspecify.annotations.NullMarked;
