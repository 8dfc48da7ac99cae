package dev.keyturn.app.tokens;

import dev.keyturn.app.wiring.Wiring;
import dev.keyturn.base.BadInputException;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.cluster.route.UnapprovedCommands;
import dev.keyturn.store.Preferences;
import dev.keyturn.token.holder.StoreHolder;
import dev.keyturn.token.journal.RotationRecords;
import dev.keyturn.token.stores.SecretStore;
import dev.keyturn.token.stores.SecretStores;
import java.util.List;

/** Saves and removes secret stores. It runs none of their commands. */
public record StoreSettings(Wiring wiring, Preferences preferences) {

    public List<SecretStore> saved() {
        return preferences.get(SecretStores.SECTION).all();
    }

    /** Saves a store under a name that no other has. */
    public void add(SecretStore store) {
        if (preferences.get(SecretStores.SECTION).find(store.name()).isPresent()) {
            throw new BadInputException("there is a store " + store.name() + " already", "");
        }
        save(store);
    }

    /** The store takes the place of one with its name. Typing a command approves it. */
    public void save(SecretStore store) {
        preferences.update(draft -> {
            draft.change(SecretStores.SECTION, stores -> stores.with(store));
            draft.change(UnapprovedCommands.SECTION, waiting -> waiting.without(store.commands()));
            wiring.log(draft, null, "store-added", "Saved the store " + store.name());
        });
    }

    /** Throws while an unfinished rotation has a holder in the store. */
    public void remove(String name) {
        preferences.update(draft -> {
            draft.get(SecretStores.SECTION).choose(name);
            new RotationRecords(draft)
                    .unfinished().stream()
                            .filter(rotation -> rotation.deliveries().stream()
                                    .anyMatch(each -> each.holder() instanceof StoreHolder entry
                                            && entry.store().equals(name)))
                            .findFirst()
                            .ifPresent(open -> {
                                throw new KeyturnException(
                                        ErrorCode.ROTATION_UNFINISHED,
                                        "rotation " + open.leadId() + " uses the store, and is unfinished",
                                        "resume it or roll it back first");
                            });
            draft.change(SecretStores.SECTION, stores -> stores.without(name));
            wiring.log(draft, null, "store-removed", "Removed the store " + name);
        });
    }
}
