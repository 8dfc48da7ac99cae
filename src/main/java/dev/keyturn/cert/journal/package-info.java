/** What is asked of a renewal or a rollover, its plan, its journal and its status. */
@NullMarked
package dev.keyturn.cert.journal;

import org.jspecify.annotations.NullMarked;
