/** Creating, unlocking and restoring the preferences. */
@NullMarked
package dev.keyturn.ui.unlock;

import org.jspecify.annotations.NullMarked;
