/** Describes services and checks, and registers them with an agent. */
@NullMarked
package dev.keyturn.consul.service;

import org.jspecify.annotations.NullMarked;
