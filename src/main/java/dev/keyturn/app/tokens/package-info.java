/** Wires the jobs that are about tokens and services. */
@NullMarked
package dev.keyturn.app.tokens;

import org.jspecify.annotations.NullMarked;
