package dev.keyturn.token.stores;

import dev.keyturn.base.BadInputException;
import dev.keyturn.store.Section;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The preferences' section of secret stores, which all clusters share. */
public record SecretStores(List<SecretStore> all) {
    public static final Section<SecretStores> SECTION =
            new Section<>("stores", SecretStores.class, new SecretStores(List.of()));

    public Optional<SecretStore> find(String name) {
        return all.stream().filter(store -> store.name().equals(name)).findFirst();
    }

    public SecretStore choose(String name) {
        return find(name)
                .orElseThrow(() -> new BadInputException(
                        "there is no store '" + name + "'", "add it in the settings, or with 'keyturn store add'"));
    }

    public SecretStores with(SecretStore store) {
        return new SecretStores(Stream.concat(without(store.name()).all.stream(), Stream.of(store))
                .sorted(Comparator.comparing(SecretStore::name))
                .toList());
    }

    public SecretStores without(String name) {
        return new SecretStores(
                all.stream().filter(store -> !store.name().equals(name)).toList());
    }
}
