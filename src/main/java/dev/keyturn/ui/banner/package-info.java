/** Shows the strips above the views. */
@NullMarked
package dev.keyturn.ui.banner;

import org.jspecify.annotations.NullMarked;
