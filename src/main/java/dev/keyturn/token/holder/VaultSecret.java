package dev.keyturn.token.holder;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.host.LocalCommand;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * All fields of a secret in Vault's KV. {@code vault kv put} drops each field that it is not given, so in its place the
 * secret is read whole and written whole.
 */
public record VaultSecret(LocalCommand get, LocalCommand put, String field) {
    private static final Pattern PUT_OF_ONE_FIELD =
            Pattern.compile("(.*\\bvault kv) put ((?:-(?:mount|namespace|address)=\\S+ )*[^-\\s]\\S*) ([\\w.-]+)=-");
    private static final JsonMapper JSON = JsonMapper.builder()
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .build();

    /** Returns empty unless this command would replace a secret of Vault's with one that has a single field. */
    public static Optional<VaultSecret> replacedBy(LocalCommand put) {
        Matcher parts = PUT_OF_ONE_FIELD.matcher(put.text());
        return parts.matches()
                ? Optional.of(new VaultSecret(
                        new LocalCommand(parts.group(1) + " get -format=json " + parts.group(2), put.folder()),
                        new LocalCommand(parts.group(1) + " put " + parts.group(2) + " -", put.folder()),
                        parts.group(3)))
                : Optional.empty();
    }

    /** Turns what {@link #get} printed into the input for {@link #put}. */
    public String withField(String printed, String value) {
        try {
            if (JSON.readValue(printed, Object.class) instanceof Map<?, ?> reply
                    && reply.get("data") instanceof Map<?, ?> data) {
                boolean versioned =
                        data.get("metadata") instanceof Map<?, ?> metadata && metadata.containsKey("created_time");
                Map<Object, Object> fields =
                        new LinkedHashMap<>(versioned && data.get("data") instanceof Map<?, ?> inner ? inner : data);
                fields.put(field, value);
                return JSON.writeValueAsString(fields);
            }
        } catch (JacksonException ignored) {
            // Jackson's message would quote the secret.
        }
        throw new KeyturnException(
                ErrorCode.STORE_UNUSABLE,
                "Vault did not print the secret's fields, so they could not be kept",
                "check that '" + get.text() + "' works in a shell here");
    }
}
