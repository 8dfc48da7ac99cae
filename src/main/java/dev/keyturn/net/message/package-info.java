/** Carries the messages between Keyturn's listeners and nodes. */
@NullMarked
package dev.keyturn.net.message;

import org.jspecify.annotations.NullMarked;
