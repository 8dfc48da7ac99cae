/** Arranges an inventory as a tree or a timeline. */
@NullMarked
package dev.keyturn.cert.inventory.view;

import org.jspecify.annotations.NullMarked;
