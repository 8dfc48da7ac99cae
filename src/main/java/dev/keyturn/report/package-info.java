/** Gathers the evidence for an auditor, and the metrics. */
@NullMarked
package dev.keyturn.report;

import org.jspecify.annotations.NullMarked;
