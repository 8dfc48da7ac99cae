/** The tree of CAs, and who trusts which. */
@NullMarked
package dev.keyturn.ui.authorities;

import org.jspecify.annotations.NullMarked;
