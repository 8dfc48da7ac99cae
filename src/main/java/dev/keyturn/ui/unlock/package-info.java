/** This package creates, unlocks and restores the preferences. */
@NullMarked
package dev.keyturn.ui.unlock;

import org.jspecify.annotations.NullMarked;
