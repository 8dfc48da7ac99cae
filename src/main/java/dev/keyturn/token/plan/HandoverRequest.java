package dev.keyturn.token.plan;

import static java.util.Objects.requireNonNull;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.procedure.model.CommandText;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.inventory.GrantNames;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Asks for a token to be put into some holders.
 *
 * @param token names one that exists, or is null where one is to be made
 * @param fresh describes the one to make, or is null
 * @param replacing names the token that the holders have now, which stays; null for a dead secret or for none
 */
public record HandoverRequest(
        @Nullable String token,
        @Nullable NewToken fresh,
        List<Holder> holders,
        @Nullable String replacing,
        Set<ErrorCode> accepted) {
    /**
     * A token that is to be made.
     *
     * @param lifetime null for one that never expires
     * @param revealed the administrator asks for its secret, so it needs no holder
     */
    public record NewToken(
            String description, GrantNames grants, @Nullable Duration lifetime, boolean local, boolean revealed) {
        public NewToken {
            if (description.isBlank()) {
                throw new BadInputException("the token has no description", "say what it is for");
            }
            if (grants.isEmpty()) {
                throw new BadInputException(
                        "the token would have no grants", "name a policy, a role, a service or a node");
            }
            if (lifetime != null && lifetime.toMinutes() < 1) {
                throw new BadInputException("the token's lifetime is too short", "Consul takes none under a minute");
            }
        }
    }

    public HandoverRequest {
        if (holders.isEmpty() && (fresh == null || !fresh.revealed)) {
            throw new BadInputException("no holder was named", "say where the token goes (--to HOLDER)");
        }
        if (holders.contains(Holder.KEYTURN)) {
            throw new BadInputException(
                    "Keyturn cannot be given a token in this way", "change the cluster's connection instead");
        }
    }

    HandoverRequest accepting(Set<ErrorCode> codes) {
        return new HandoverRequest(token, fresh, holders, replacing, Set.copyOf(codes));
    }

    String asCommand(String cluster) {
        CommandText command = fresh == null
                ? new CommandText("token", "deliver", requireNonNull(token))
                : new CommandText("token", "create", "--description=" + fresh.description)
                        .words(fresh.grants.asOptions())
                        .option("--ttl", fresh.lifetime)
                        .flag("--local", fresh.local)
                        .option("--out", fresh.revealed ? "-" : null);
        return command.option("--cluster", cluster)
                .option("--to", holders)
                .option("--replacing", replacing)
                .accepting(accepted)
                .toString();
    }
}
