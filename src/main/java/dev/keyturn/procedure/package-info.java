/** Plans, runs, pauses, resumes and rolls back every procedure. */
@NullMarked
package dev.keyturn.procedure;

import org.jspecify.annotations.NullMarked;
