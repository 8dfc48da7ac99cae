package dev.keyturn.consul.acl;

import com.fasterxml.jackson.databind.JsonNode;
import dev.keyturn.base.Secret;
import java.time.Duration;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Holds a token with its secret: all that is needed to create it again. The secret is empty where the server hid it. */
public record TokenWithSecret(AclToken token, Secret secret) {
    static TokenWithSecret of(JsonNode json) {
        String secret = json.path("SecretID").asText("");
        return new TokenWithSecret(AclToken.of(json), Secret.of(secret.equals("<hidden>") ? "" : secret));
    }

    /** Returns a new global token with one policy, by its name. It has still to be created. */
    public static TokenWithSecret fresh(String description, String policy, @Nullable Duration lifetime) {
        String accessor = UUID.randomUUID().toString();
        return new TokenWithSecret(AclToken.withPolicy(accessor, description, policy, lifetime), Secret.randomUuid());
    }

    public String accessor() {
        return token.accessor();
    }

    public TokenWithSecret withoutSecret() {
        return new TokenWithSecret(token, Secret.of(""));
    }
}
