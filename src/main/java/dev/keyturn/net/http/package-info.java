/** Makes HTTP calls, directly or through a tunnel. */
@NullMarked
package dev.keyturn.net.http;

import org.jspecify.annotations.NullMarked;
