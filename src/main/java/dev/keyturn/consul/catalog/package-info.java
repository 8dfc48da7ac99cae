/** Reads and marks the catalog, its sessions and its prepared queries. */
@NullMarked
package dev.keyturn.consul.catalog;

import org.jspecify.annotations.NullMarked;
