/** Values and file operations that every other package uses: secrets, errors, durations, atomic writes. */
@NullMarked
package dev.keyturn.base;

import org.jspecify.annotations.NullMarked;
