package dev.keyturn.rotation;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.Unreviewed;
import dev.keyturn.consul.WholeToken;
import dev.keyturn.hosts.LocalCommand;
import dev.keyturn.preferences.Lease;
import dev.keyturn.procedure.Blocker;
import dev.keyturn.tokens.Store;
import dev.keyturn.tokens.Stores;
import java.util.Optional;
import java.util.function.Function;

/** An entry of a secret store. */
final class StorePlace extends ContentPlace {
    private final Surroundings around;
    private final String store;
    private final String key;

    StorePlace(Surroundings around, String place) {
        super("the store's entry " + place, Blocker.Code.STORE_MISSING, Blocker.Code.STORE_LACKS_SECRET);
        this.around = around;
        this.store = place.substring(0, place.indexOf('/'));
        this.key = place.substring(place.indexOf('/') + 1);
    }

    @Override
    public void check(WholeToken outgoing, Secret incoming, Findings findings) {
        try {
            if (around.preferences().get(Stores.SECTION).choose(store).commands().stream()
                            .filter(command -> findings.blockIfUnreviewed(around.preferences(), command))
                            .count()
                    == 0) {
                checkContent(read(), outgoing.secret(), incoming, findings);
            }
        } catch (KeyturnException e) {
            findings.block(Blocker.Code.STORE_UNUSABLE, key + " cannot be read: " + e.getMessage(), e.hint());
        }
    }

    @Override
    Optional<byte[]> read() {
        return Optional.of(around.workstation().fetch(command(Store::get), "the get command of " + store))
                .filter(content -> !content.reveal().isBlank())
                .map(Secret::utf8);
    }

    /** A store has no check-and-set, so at least this workstation's rotations take turns at an entry. */
    @Override
    boolean update(Function<Optional<byte[]>, Optional<byte[]>> change) {
        try (Lease lock = FilePlace.lock(around, "-store-" + Math.floorMod((store + key).hashCode(), 64))) {
            // A line end after a bare secret is most likely the get command's own, and would pile up.
            change.apply(read())
                    .map(bytes -> new String(bytes, UTF_8))
                    .map(text -> text.matches("[\\w-]+\\s*") ? text.strip() : text)
                    .ifPresent(text -> around.workstation()
                            .feed(command(Store::put), "the put command of " + store, Secret.of(text)));
            return true;
        }
    }

    private LocalCommand command(Function<Store, LocalCommand> which) {
        LocalCommand command =
                which.apply(around.preferences().get(Stores.SECTION).choose(store));
        around.preferences().get(Unreviewed.SECTION).require(command.text());
        // An imported holder has not been through the parser.
        Store.checkedPlace(store + "/" + key);
        return command.filling(Store.KEY, key);
    }
}
