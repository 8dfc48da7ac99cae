package dev.keyturn.token.stores;

import dev.keyturn.cluster.route.UnapprovedCommands;
import dev.keyturn.host.LocalCommand;
import dev.keyturn.host.Workstation;
import dev.keyturn.store.Sections;
import java.util.Optional;

/** Reads, writes and lists the entries of one store, through programs on this workstation. Every key that it is given is plain. */
public sealed interface StoreClient permits CommandStore, KubernetesStore, VaultStore {
    /** Something that has read an entry at its start, with the command that makes it read again. */
    record Reader(String words, LocalCommand restart) {}

    /** Throws if one of the store's commands waits for approval. */
    static StoreClient of(Sections preferences, String name, Workstation workstation) {
        SecretStore store = preferences.get(SecretStores.SECTION).choose(name);
        store.commands().forEach(preferences.get(UnapprovedCommands.SECTION)::require);
        CommandStore commands = new CommandStore(store, workstation);
        return store.kubernetes()
                ? new KubernetesStore(commands)
                : VaultStore.of(commands).orElse(commands);
    }

    /** Returns a blank text for an entry that is missing. */
    String read(String key);

    void write(String key, String text);

    /** Returns the same text for stores that are ways to the same entries. */
    String source();

    /** Returns the entry's name within its source, which is the same through every store. */
    default String entryOf(String key) {
        return key;
    }

    /** Returns whether {@link #list} can tell which entries there are. */
    default boolean canList() {
        return true;
    }

    /** Reads all entries, as far as the listing has time for them. */
    void list(StoreListing listing);

    /** Returns why a write would fail, as far as that can be told without writing. */
    default Optional<String> obstacle(String key) {
        return Optional.empty();
    }
}
