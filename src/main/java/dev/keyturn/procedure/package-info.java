/** Plans, runs, pauses, resumes and rolls back every procedure, and gives both front ends one model of it. */
@NullMarked
package dev.keyturn.procedure;

import org.jspecify.annotations.NullMarked;
