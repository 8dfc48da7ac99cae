/** This package is the Settings view. */
@NullMarked
package dev.keyturn.ui.settings;

import org.jspecify.annotations.NullMarked;
