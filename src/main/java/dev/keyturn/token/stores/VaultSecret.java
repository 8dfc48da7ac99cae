package dev.keyturn.token.stores;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.host.LocalCommand;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * All fields of a secret in Vault's KV. {@code vault kv put} drops each field that it is not given, so in its place the
 * secret is read whole and written whole.
 */
record VaultSecret(LocalCommand get, LocalCommand put, String field) {
    private static final Pattern PUT_OF_ONE_FIELD =
            Pattern.compile("(.*\\bvault kv) put ((?:-(?:mount|namespace|address)=\\S+ )*[^-\\s]\\S*) ([\\w.-]+)=-");

    /** Returns empty unless this command would replace a secret of Vault's with one that has a single field. */
    static Optional<VaultSecret> replacedBy(LocalCommand put) {
        Matcher parts = PUT_OF_ONE_FIELD.matcher(put.text());
        return parts.matches()
                ? Optional.of(new VaultSecret(
                        new LocalCommand(parts.group(1) + " get -format=json " + parts.group(2), put.folder()),
                        new LocalCommand(parts.group(1) + " put " + parts.group(2) + " -", put.folder()),
                        parts.group(3)))
                : Optional.empty();
    }

    /** Turns what {@link #get} printed into the input for {@link #put}. */
    String withField(String printed, String value) {
        Printed reply = Printed.parse(printed);
        if (!reply.at("data").isPresent()) {
            throw new KeyturnException(
                    ErrorCode.STORE_UNUSABLE,
                    "Vault did not print the secret's fields, so they could not be kept",
                    "check that '" + get.text() + "' works in a shell here");
        }
        return fieldsIn(reply).with(field, new Printed(value)).json();
    }

    static boolean isVersioned(Printed reply) {
        return reply.at("data", "metadata", "created_time").isPresent();
    }

    static Printed fieldsIn(Printed reply) {
        return isVersioned(reply) ? reply.at("data", "data") : reply.at("data");
    }
}
