/** Makes requests, and signs certificates to a profile. */
@NullMarked
package dev.keyturn.pki.issue;

import org.jspecify.annotations.NullMarked;
