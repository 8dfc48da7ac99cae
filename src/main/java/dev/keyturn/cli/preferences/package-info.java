/** Has the commands for the preferences and the activity log. */
@NullMarked
package dev.keyturn.cli.preferences;

import org.jspecify.annotations.NullMarked;
