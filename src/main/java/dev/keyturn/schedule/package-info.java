/** Finds what is due, does it unattended, and watches what was done. */
@NullMarked
package dev.keyturn.schedule;

import org.jspecify.annotations.NullMarked;
