/** Names addresses, and runs calls side by side. */
@NullMarked
package dev.keyturn.net;

import org.jspecify.annotations.NullMarked;
