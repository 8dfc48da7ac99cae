/** Talks to one agent, and listens to its log. */
@NullMarked
package dev.keyturn.consul.agent;

import org.jspecify.annotations.NullMarked;
