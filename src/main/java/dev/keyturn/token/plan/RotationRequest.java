package dev.keyturn.token.plan;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.inventory.GrantNames;
import dev.keyturn.token.journal.Grace;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the administrator asks for.
 *
 * @param holders null for those that are remembered or found
 * @param trial null to watch until every agent has synced and every waiting client has asked again
 * @param initialManagement whether the servers' configuration names the token; null to let Keyturn judge
 * @param further served besides the holders
 * @param grants those of the successor; none for the old token's
 */
public record RotationRequest(
        String token,
        @Nullable List<Holder> holders,
        @Nullable Duration trial,
        Set<ErrorCode> accepted,
        @Nullable Boolean initialManagement,
        List<Holder> further,
        GrantNames grants,
        @Nullable Grace grace) {
    public static RotationRequest of(String token, @Nullable List<Holder> holders, @Nullable Duration trial) {
        return new RotationRequest(token, holders, trial, Set.of(), null, List.of(), GrantNames.NONE, null);
    }

    public RotationRequest accepting(Set<ErrorCode> codes) {
        return new RotationRequest(token, holders, trial, Set.copyOf(codes), initialManagement, further, grants, grace);
    }

    /** Returns every holder that it names. */
    List<Holder> named() {
        return Stream.concat(further.stream(), Stream.ofNullable(holders).flatMap(List::stream))
                .toList();
    }
}
