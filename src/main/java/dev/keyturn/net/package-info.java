/** TLS settings, HTTP clients and bounded fan-out. */
@NullMarked
package dev.keyturn.net;

import org.jspecify.annotations.NullMarked;
