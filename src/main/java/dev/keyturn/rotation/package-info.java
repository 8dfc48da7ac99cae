/** Token rotation: the plan, and the issue, delivery and trial that carry it out, forward or in reverse. */
@NullMarked
package dev.keyturn.rotation;

import org.jspecify.annotations.NullMarked;
