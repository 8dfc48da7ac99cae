package dev.keyturn.token.stores;

import static java.util.Objects.requireNonNull;

import dev.keyturn.base.Secret;
import dev.keyturn.host.LocalCommand;
import dev.keyturn.host.Workstation;
import java.util.Comparator;
import java.util.List;

/** A store that is known only by its commands. */
record CommandStore(SecretStore store, Workstation workstation) implements StoreClient {
    @Override
    public String read(String key) {
        return fetch(store.get().filling(SecretStore.KEY, key), "get");
    }

    @Override
    public void write(String key, String text) {
        LocalCommand put = store.put().filling(SecretStore.KEY, key);
        VaultSecret.replacedBy(put)
                .ifPresentOrElse(
                        whole -> feed(whole.put(), whole.withField(fetch(whole.get(), "get"), text)),
                        () -> feed(put, text));
    }

    @Override
    public String source() {
        return String.join("\n", store.commands());
    }

    @Override
    public boolean canList() {
        return store.list() != null;
    }

    @Override
    public void list(StoreListing listing) {
        List<String> keys = fetch(requireNonNull(store.list()), "list")
                .lines()
                .map(String::strip)
                .filter(key -> !key.isEmpty())
                .distinct()
                .sorted(Comparator.comparing(key -> !listing.known().contains(key)))
                .toList();
        listing.each(keys, key -> listing.add(key, read(key)));
    }

    /** Returns another command that runs where the store's own do. */
    LocalCommand command(String text) {
        return new LocalCommand(text, store.get().folder());
    }

    String fetch(LocalCommand command, String verb) {
        return workstation
                .fetch(command, "the " + verb + " command of " + store.name())
                .reveal();
    }

    void feed(LocalCommand command, String input) {
        workstation.feed(command, "the put command of " + store.name(), Secret.of(input));
    }
}
