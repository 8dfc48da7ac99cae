/** Covers which certificates exist and when things expire: sources, findings, the timeline's model and exports. */
@NullMarked
package dev.keyturn.inventory;

import org.jspecify.annotations.NullMarked;
