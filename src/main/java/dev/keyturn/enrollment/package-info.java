/** Join tokens, the listener that redeems them, and the joining side. */
@NullMarked
package dev.keyturn.enrollment;

import org.jspecify.annotations.NullMarked;
