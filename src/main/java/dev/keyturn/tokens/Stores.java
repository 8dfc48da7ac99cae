package dev.keyturn.tokens;

import dev.keyturn.base.BadInputException;
import dev.keyturn.preferences.Section;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The preferences' section of secret stores, which all clusters share. */
public record Stores(List<Store> all) {
    public static final Section<Stores> SECTION = new Section<>("stores", Stores.class, new Stores(List.of()));

    public Optional<Store> find(String name) {
        return all.stream().filter(store -> store.name().equals(name)).findFirst();
    }

    public Store choose(String name) {
        return find(name)
                .orElseThrow(() -> new BadInputException(
                        "there is no store '" + name + "'", "add it in the settings, or with 'keyturn store add'"));
    }

    public Stores with(Store store) {
        return new Stores(Stream.concat(without(store.name()).all.stream(), Stream.of(store))
                .sorted(Comparator.comparing(Store::name))
                .toList());
    }

    public Stores without(String name) {
        return new Stores(
                all.stream().filter(store -> !store.name().equals(name)).toList());
    }
}
