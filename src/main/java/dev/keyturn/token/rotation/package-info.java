/** Gives the engine the steps of rotations, batches and revocations. */
@NullMarked
package dev.keyturn.token.rotation;

import org.jspecify.annotations.NullMarked;
