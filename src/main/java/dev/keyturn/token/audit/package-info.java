/** Says what a security review would about a cluster's tokens. */
@NullMarked
package dev.keyturn.token.audit;

import org.jspecify.annotations.NullMarked;
