package dev.keyturn.consul.acl;

import com.fasterxml.jackson.databind.JsonNode;
import dev.keyturn.base.Secret;

/** A token with its secret: all that is needed to create it again. The secret is empty where the server hid it. */
public record TokenWithSecret(AclToken token, Secret secret) {
    static TokenWithSecret of(JsonNode json) {
        String secret = json.path("SecretID").asText("");
        return new TokenWithSecret(AclToken.of(json), Secret.of(secret.equals("<hidden>") ? "" : secret));
    }

    public String accessor() {
        return token.accessor();
    }

    public TokenWithSecret withoutSecret() {
        return new TokenWithSecret(token, Secret.of(""));
    }
}
