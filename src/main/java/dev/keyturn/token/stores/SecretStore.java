package dev.keyturn.token.stores;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.PlainText;
import dev.keyturn.host.LocalCommand;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A secret store, by the commands that read and write it. {@code {key}} stands in both, except for Kubernetes.
 *
 * @param list prints the keys, one on each line; null where there is no such command
 * @param kubernetes the entries are fields of Secrets, and the two commands are those of kubectl, to which Keyturn adds the Secret
 */
public record SecretStore(
        String name,
        LocalCommand get,
        LocalCommand put,
        @Nullable LocalCommand list,
        boolean kubernetes) {
    public static final String KEY = "{key}";

    static final String NAME = "[A-Za-z0-9][A-Za-z0-9._-]{0,63}";

    /** A key has nothing that a shell would obey, since it is filled in as it is. */
    private static final String PLAIN_KEY = "[A-Za-z0-9_/][A-Za-z0-9._:/@=+#%-]*";

    public static SecretStore of(String name, String get, String put) {
        if (!get.contains(KEY) || !put.contains(KEY)) {
            throw new BadInputException(
                    "a command of the store has no " + KEY, "write it where the entry's name goes, in both");
        }
        return new SecretStore(
                checkedName(name),
                LocalCommand.of(get, "the get command"),
                LocalCommand.of(put, "the put command"),
                null,
                false);
    }

    /** Makes a store of the secrets in Vault's KV. A key means this field, unless it names another. */
    public static SecretStore vault(String name, String field) {
        if (!field.matches(NAME)) {
            throw new BadInputException(
                    "'" + field + "' is not a field's name", "use letters, digits, dots, hyphens and underscores");
        }
        return of(name, "vault kv get -field=" + field + " " + KEY, "vault kv patch " + KEY + " " + field + "=-");
    }

    /** Makes a store of the Secrets that the user's kubectl reaches. With a blank context, it takes the current one each time. */
    public static SecretStore kubernetes(String name, String context) {
        String kubectl =
                "kubectl " + (context.isBlank() ? "" : PlainText.shellWord("--context=" + context.strip()) + " ");
        return new SecretStore(
                checkedName(name),
                LocalCommand.of(kubectl + "get", "kubectl"),
                LocalCommand.of(kubectl + "replace", "kubectl"),
                null,
                true);
    }

    /** A blank command counts as none. */
    public SecretStore listedBy(String command) {
        return new SecretStore(
                name, get, put, command.isBlank() ? null : LocalCommand.of(command, "the list command"), kubernetes);
    }

    /** Checks a holder's {@code NAME/KEY}, which may still have a batch's fields in it. */
    public static String checkedPlace(String place) {
        if (!place.replace("{node}", "n").replace("{address}", "a").matches(NAME + "/" + PLAIN_KEY)) {
            throw new BadInputException(
                    "'" + place + "' is not a store's name and a key in it",
                    "write it like vault/secret/consul/web; a key has letters, digits and . _ : / @ = + # % -");
        }
        return place;
    }

    /** Returns whether a holder can have this key. */
    public static boolean isPlain(String key) {
        return key.matches(PLAIN_KEY);
    }

    public List<String> commands() {
        return Stream.concat(Stream.of(get, put), Stream.ofNullable(list))
                .map(LocalCommand::text)
                .toList();
    }

    /** Returns the kubectl context that it is bound to, or the empty text. */
    public String context() {
        return get.text().replaceFirst("kubectl (?:'?--context=(.*?)'? )?get", "$1");
    }

    private static String checkedName(String name) {
        if (!name.matches(NAME)) {
            throw new BadInputException(
                    "'" + name + "' cannot name a store", "use letters, digits, dots, hyphens and underscores");
        }
        return name;
    }
}
