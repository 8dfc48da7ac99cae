/** Holds the open workspace as the views see it. */
@NullMarked
package dev.keyturn.ui.session;

import org.jspecify.annotations.NullMarked;
