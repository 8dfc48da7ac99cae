/** The typed client of CockroachDB's HTTP port, and its file conventions. Every server quirk ends here. */
@NullMarked
package dev.keyturn.cockroach;

import org.jspecify.annotations.NullMarked;
