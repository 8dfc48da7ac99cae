/** Names the places that can have a token's secret, and replaces a secret in their content. */
@NullMarked
package dev.keyturn.token.holder;

import org.jspecify.annotations.NullMarked;
