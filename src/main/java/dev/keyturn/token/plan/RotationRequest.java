package dev.keyturn.token.plan;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.token.holder.Holder;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What the administrator asks for.
 *
 * @param holders null for those that are remembered or found
 * @param trial null to watch until every agent has synced and every waiting client has asked again
 * @param initialManagement whether the servers' configuration names the token; null to let Keyturn judge
 */
public record RotationRequest(
        String token,
        @Nullable List<Holder> holders,
        @Nullable Duration trial,
        Set<ErrorCode> accepted,
        @Nullable Boolean initialManagement) {
    public static RotationRequest of(String token, List<Holder> holders, @Nullable Duration trial) {
        return new RotationRequest(token, holders, trial, Set.of(), null);
    }

    public RotationRequest accepting(Set<ErrorCode> codes) {
        return new RotationRequest(token, holders, trial, Set.copyOf(codes), initialManagement);
    }
}
