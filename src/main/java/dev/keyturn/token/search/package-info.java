/** Searches for the holders of tokens, and keeps the map of what was found. */
@NullMarked
package dev.keyturn.token.search;

import org.jspecify.annotations.NullMarked;
