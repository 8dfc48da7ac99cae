/** Describes a plan and a running procedure, as both front ends draw them. */
@NullMarked
package dev.keyturn.procedure.model;

import org.jspecify.annotations.NullMarked;
