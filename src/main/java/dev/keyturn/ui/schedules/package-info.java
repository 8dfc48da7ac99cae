/** Shows the schedules, the damage that their passes have found, and who is told. */
@NullMarked
package dev.keyturn.ui.schedules;

import org.jspecify.annotations.NullMarked;
