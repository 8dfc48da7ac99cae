/** What journalled procedures share: one driver each, paced journal writes, and the activity log. */
@NullMarked
package dev.keyturn.procedure;

import org.jspecify.annotations.NullMarked;
