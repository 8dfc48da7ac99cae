package dev.keyturn.token.holder;

import dev.keyturn.base.BadInputException;
import dev.keyturn.host.LocalCommand;
import java.util.List;

/** A secret store, such as Vault, by the two commands that read and write it. {@code {key}} stands in both. */
public record SecretStore(String name, LocalCommand get, LocalCommand put) {
    public static final String KEY = "{key}";

    private static final String NAME = "[A-Za-z0-9][A-Za-z0-9._-]{0,63}";

    /** A key has nothing that a shell would obey, since it is filled in as it is. */
    private static final String PLAIN_KEY = "[A-Za-z0-9_/][A-Za-z0-9._:/@=+#-]*";

    public static SecretStore of(String name, String get, String put) {
        if (!name.matches(NAME)) {
            throw new BadInputException(
                    "'" + name + "' cannot name a store", "use letters, digits, dots, hyphens and underscores");
        }
        if (!get.contains(KEY) || !put.contains(KEY)) {
            throw new BadInputException(
                    "a command of the store has no " + KEY, "write it where the entry's name goes, in both");
        }
        return new SecretStore(name, LocalCommand.of(get, "the get command"), LocalCommand.of(put, "the put command"));
    }

    /** Makes a store of one field of the secrets in Vault's KV. Version 1 cannot patch, so there {@link VaultSecret} keeps the other fields. */
    public static SecretStore vault(String name, String field, boolean versioned) {
        if (!field.matches(NAME)) {
            throw new BadInputException(
                    "'" + field + "' is not a field's name", "use letters, digits, dots, hyphens and underscores");
        }
        return of(
                name,
                "vault kv get -field=" + field + " " + KEY,
                "vault kv " + (versioned ? "patch " : "put ") + KEY + " " + field + "=-");
    }

    /** Checks a holder's {@code NAME/KEY}, which may still have a batch's fields in it. */
    public static String checkedPlace(String place) {
        if (!place.replace("{node}", "n").replace("{address}", "a").matches(NAME + "/" + PLAIN_KEY)) {
            throw new BadInputException(
                    "'" + place + "' is not a store's name and a key in it",
                    "write it like vault/secret/consul/web; a key has letters, digits and . _ : / @ = + # -");
        }
        return place;
    }

    public List<String> commands() {
        return List.of(get.text(), put.text());
    }
}
