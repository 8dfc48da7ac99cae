package dev.keyturn.consul;

import com.fasterxml.jackson.databind.JsonNode;
import dev.keyturn.base.Secret;

/** A token with its secret: all that is needed to create it again. The secret is empty where the server hid it. */
public record WholeToken(AclToken token, Secret secret) {
    static WholeToken of(JsonNode json) {
        String secret = json.path("SecretID").asText("");
        return new WholeToken(AclToken.of(json), Secret.of(secret.equals("<hidden>") ? "" : secret));
    }

    public String accessor() {
        return token.accessor();
    }

    public WholeToken withoutSecret() {
        return new WholeToken(token, Secret.of(""));
    }
}
