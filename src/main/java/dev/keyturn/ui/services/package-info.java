/** The Services view: which registrations are ghosts, and what repairs them. */
@NullMarked
package dev.keyturn.ui.services;

import org.jspecify.annotations.NullMarked;
