/** Has the commands for clusters and hosts. */
@NullMarked
package dev.keyturn.cli.cluster;

import org.jspecify.annotations.NullMarked;
