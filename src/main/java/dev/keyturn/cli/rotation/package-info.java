/** Has the commands that follow, resume and roll back a procedure. */
@NullMarked
package dev.keyturn.cli.rotation;

import org.jspecify.annotations.NullMarked;
