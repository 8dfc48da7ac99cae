package dev.keyturn.token.journal;

import dev.keyturn.base.Ticker;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.consul.acl.AclToken;
import dev.keyturn.host.Workstation;
import dev.keyturn.procedure.Claims;
import dev.keyturn.store.Preferences;
import dev.keyturn.token.inventory.HolderSurvey;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What planning and driving work with.
 *
 * @param usualPlaces where on this workstation Keyturn looks for tokens
 * @param restarts held while a command runs or an agent is reloaded, so that a batch disturbs one node at a time
 */
public record RotationContext(
        ConsulCluster cluster,
        Preferences preferences,
        Claims claims,
        Workstation workstation,
        List<Path> usualPlaces,
        Clock clock,
        Ticker ticker,
        Timeouts pace,
        Object restarts) {
    /** Narrows it to the part of the cluster in which the token counts. */
    public RotationContext of(AclToken token, @Nullable String datacenter) {
        return new RotationContext(
                cluster.scopeOf(token, datacenter),
                preferences,
                claims,
                workstation,
                usualPlaces,
                clock,
                ticker,
                pace,
                restarts);
    }

    public HolderSurvey survey() {
        return new HolderSurvey(cluster, usualPlaces);
    }
}
