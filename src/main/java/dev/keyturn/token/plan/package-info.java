/** Plans rotations and batches, and finds what blocks them. */
@NullMarked
package dev.keyturn.token.plan;

import org.jspecify.annotations.NullMarked;
