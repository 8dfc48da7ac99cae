/** Keeps the log of what this workstation has done. */
@NullMarked
package dev.keyturn.activity;

import org.jspecify.annotations.NullMarked;
