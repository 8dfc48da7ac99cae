/** This package is the Nodes view. */
@NullMarked
package dev.keyturn.ui.nodes;

import org.jspecify.annotations.NullMarked;
