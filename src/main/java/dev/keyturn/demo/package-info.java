/** The simulated cluster behind {@code keyturn demo}. It has only the routes that Keyturn calls, in the shapes of current Consul. */
@NullMarked
package dev.keyturn.demo;

import org.jspecify.annotations.NullMarked;
