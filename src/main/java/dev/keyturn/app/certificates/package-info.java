/** Wires the jobs that are about certificates and joining. */
@NullMarked
package dev.keyturn.app.certificates;

import org.jspecify.annotations.NullMarked;
