/** This package is the Activity view. */
@NullMarked
package dev.keyturn.ui.activity;

import org.jspecify.annotations.NullMarked;
