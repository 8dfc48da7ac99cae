package dev.keyturn.consul.client;

import dev.keyturn.base.Secret;

/** Provides the token that Keyturn signs in with. It may change while Keyturn runs. */
public interface TokenSupplier {
    Secret get();

    /** Returns the token that client agents are shown in its place, which is empty while there is none. */
    default Secret weaker() {
        return Secret.of("");
    }

    /** Looks at its source again after a 403, and says whether that has another token now. */
    default boolean renew(Secret refused) {
        return !get().equals(refused);
    }
}
