package dev.keyturn.token.rotation;

import dev.keyturn.consul.acl.TokenWithSecret;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.inventory.TokenNote;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A token that is to be revoked, as it was found. Finding it changes nothing.
 *
 * @param live false for a secret that works no longer, but that a rotation's journal could bring back
 * @param own Keyturn signs in with it, so a successor has to come first
 * @param initial the servers' configuration names it
 * @param emptied it is left without grants instead of deleted, which would have Consul re-create it
 * @param defaultSlots the agents that showed it as their default token, which none does once it is dead
 */
public record Leak(
        String cluster,
        TokenWithSecret token,
        @Nullable String datacenter,
        TokenNote note,
        boolean live,
        boolean own,
        boolean writesAcls,
        boolean initial,
        boolean emptied,
        List<Holder> defaultSlots,
        List<String> warnings) {
    /** Returns the token's description, or its accessor where it has none. */
    public String title() {
        return token.token().title();
    }
}
