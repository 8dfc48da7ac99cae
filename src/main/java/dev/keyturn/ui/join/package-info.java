/** The Join view: admit a node, and see and revoke join tokens. */
@NullMarked
package dev.keyturn.ui.join;

import org.jspecify.annotations.NullMarked;
