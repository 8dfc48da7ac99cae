package dev.keyturn.workspace;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.cluster.Unreviewed;
import dev.keyturn.preferences.Preferences;
import dev.keyturn.rotation.RotationRecords;
import dev.keyturn.tokens.Holder;
import dev.keyturn.tokens.Store;
import dev.keyturn.tokens.Stores;
import java.util.List;

/** Saves and removes secret stores. It runs none of their commands. */
public final class StoreSettings {
    private final Wiring wiring;
    private final Preferences preferences;

    StoreSettings(Wiring wiring, Preferences preferences) {
        this.wiring = wiring;
        this.preferences = preferences;
    }

    public List<Store> saved() {
        return preferences.get(Stores.SECTION).all();
    }

    /** Saves a store under a name that no other has. */
    public void add(Store store) {
        if (preferences.get(Stores.SECTION).find(store.name()).isPresent()) {
            throw new BadInputException("there is a store " + store.name() + " already", "");
        }
        save(store);
    }

    /** The store takes the place of one with its name. Typing a command approves it. */
    public void save(Store store) {
        preferences.update(draft -> {
            draft.change(Stores.SECTION, stores -> stores.with(store));
            draft.change(Unreviewed.SECTION, waiting -> waiting.without(store.commands()));
            wiring.log(draft, null, "store-added", "Saved the store " + store.name());
        });
    }

    /** Throws while an unfinished rotation has a holder in the store. */
    public void remove(String name) {
        preferences.update(draft -> {
            draft.get(Stores.SECTION).choose(name);
            new RotationRecords(draft)
                    .unfinished().stream()
                            .filter(rotation -> rotation.deliveries().stream()
                                    .anyMatch(each -> each.holder().kind() == Holder.Kind.STORE
                                            && each.holder().argument().startsWith(name + "/")))
                            .findFirst()
                            .ifPresent(open -> {
                                throw new KeyturnException(
                                        ErrorCode.ROTATION_UNFINISHED,
                                        "rotation " + open.leadId() + " uses the store, and is unfinished",
                                        "resume it or roll it back first");
                            });
            draft.change(Stores.SECTION, stores -> stores.without(name));
            wiring.log(draft, null, "store-removed", "Removed the store " + name);
        });
    }
}
