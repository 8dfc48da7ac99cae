/** Holds the commands for schedules, notifications and the report. */
@NullMarked
package dev.keyturn.cli.schedule;

import org.jspecify.annotations.NullMarked;
