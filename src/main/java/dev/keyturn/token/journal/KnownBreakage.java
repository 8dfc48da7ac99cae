package dev.keyturn.token.journal;

import dev.keyturn.store.Table;
import java.util.Set;

/** What a cluster's last trial found broken before it deleted anything, by the keys of {@link Damage}. Later looks do not hold it against a rotation. */
public record KnownBreakage(Set<String> keys) {
    public static final Table<KnownBreakage> TABLE = new Table<>("known-breakage", KnownBreakage.class);
}
