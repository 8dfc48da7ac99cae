/** Tells people what has happened, through webhooks and commands. */
@NullMarked
package dev.keyturn.notify;

import org.jspecify.annotations.NullMarked;
