/** CAs that can sign, with a key in the preferences or through a command. */
@NullMarked
package dev.keyturn.authority;

import org.jspecify.annotations.NullMarked;
