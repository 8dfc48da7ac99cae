/** Holds the schedules as they are stored, with their hours. */
@NullMarked
package dev.keyturn.schedule.saved;

import org.jspecify.annotations.NullMarked;
