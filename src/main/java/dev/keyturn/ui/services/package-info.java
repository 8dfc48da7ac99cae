/** This package is the Services view, which shows the ghosts and what repairs them. */
@NullMarked
package dev.keyturn.ui.services;

import org.jspecify.annotations.NullMarked;
