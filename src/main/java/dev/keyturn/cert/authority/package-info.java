/** CAs that can sign, with a key in the preferences or through a command. */
@NullMarked
package dev.keyturn.cert.authority;

import org.jspecify.annotations.NullMarked;
