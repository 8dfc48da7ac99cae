/** Changes what is said about a token, as a procedure that can be undone. */
@NullMarked
package dev.keyturn.token.edit;

import org.jspecify.annotations.NullMarked;
