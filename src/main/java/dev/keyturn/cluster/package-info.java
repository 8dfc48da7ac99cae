/** This package knows a saved cluster: its credentials, its nodes, and the route to each. */
@NullMarked
package dev.keyturn.cluster;

import org.jspecify.annotations.NullMarked;
