/** The one engine that plans, runs, pauses, resumes and rolls back every procedure. */
@NullMarked
package dev.keyturn.engine;

import org.jspecify.annotations.NullMarked;
