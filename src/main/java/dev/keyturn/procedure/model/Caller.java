package dev.keyturn.procedure.model;

import dev.keyturn.store.Author;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Whom a procedure runs for, and how long it may.
 *
 * @param until no token may be deleted on trial after that time; null for no limit
 */
public record Caller(Author author, @Nullable Instant until) {}
