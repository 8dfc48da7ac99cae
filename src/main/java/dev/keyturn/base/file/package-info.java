/** Reads users' files within their limits, and writes files so that a crash leaves none half written. */
@NullMarked
package dev.keyturn.base.file;

import org.jspecify.annotations.NullMarked;
