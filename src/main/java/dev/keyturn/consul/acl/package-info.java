/** Reads and writes tokens, policies and roles. */
@NullMarked
package dev.keyturn.consul.acl;

import org.jspecify.annotations.NullMarked;
