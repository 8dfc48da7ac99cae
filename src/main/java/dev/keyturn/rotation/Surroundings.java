package dev.keyturn.rotation;

import dev.keyturn.base.Ticker;
import dev.keyturn.cluster.ConsulCluster;
import dev.keyturn.consul.AclToken;
import dev.keyturn.engine.Claims;
import dev.keyturn.hosts.Workstation;
import dev.keyturn.preferences.Preferences;
import dev.keyturn.tokens.HolderSurvey;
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
record Surroundings(
        ConsulCluster cluster,
        Preferences preferences,
        Claims claims,
        Workstation workstation,
        List<Path> usualPlaces,
        Clock clock,
        Ticker ticker,
        Pace pace,
        Object restarts) {
    /** With the part of the cluster in which the token counts. */
    Surroundings of(AclToken token, @Nullable String datacenter) {
        return new Surroundings(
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

    HolderSurvey survey() {
        return new HolderSurvey(cluster, usualPlaces);
    }
}
