package dev.keyturn.renewal;

import dev.keyturn.cluster.NodePattern;
import dev.keyturn.procedure.Blocker;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What an administrator adds in going on.
 *
 * @param confirmed nodes without host access that have their files, where no handshake can show it
 * @param consents each counts only for the pause that the rotation is at
 * @param patience how long to watch for nodes that have yet to move; null for the usual time
 */
public record Amendment(
        List<NodePattern> without,
        Set<Blocker.Code> accepted,
        List<NodePattern> confirmed,
        Set<Halt.Consent> consents,
        @Nullable String key,
        @Nullable String out,
        @Nullable Duration patience) {
    public static Amendment waiting(@Nullable Duration patience) {
        return new Amendment(List.of(), Set.of(), List.of(), Set.of(), null, null, patience);
    }
}
