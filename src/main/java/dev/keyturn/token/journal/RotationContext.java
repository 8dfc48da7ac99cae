package dev.keyturn.token.journal;

import dev.keyturn.base.Secret;
import dev.keyturn.base.Ticker;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.cluster.saved.ConsulSection;
import dev.keyturn.cluster.saved.NodeId;
import dev.keyturn.consul.acl.AclToken;
import dev.keyturn.host.Workstation;
import dev.keyturn.procedure.Claims;
import dev.keyturn.store.Preferences;
import dev.keyturn.token.inventory.TokenList;
import dev.keyturn.token.inventory.TokenNotes;
import dev.keyturn.token.search.SearchContext;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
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

    /** Returns whether Keyturn is among the secret's holders, for any saved cluster. */
    public boolean signsInWith(Secret secret) {
        return secret.equals(cluster.credential())
                || preferences.get(ConsulSection.SECTION).all().stream().anyMatch(saved -> saved.signsInWith(secret));
    }

    public SearchContext search() {
        return new SearchContext(cluster, preferences, workstation, usualPlaces);
    }

    public RotationRecords records() {
        return new RotationRecords(preferences);
    }

    /** Lists the tokens of the datacenters that it covers, with what is remembered about each. */
    public TokenList tokens() {
        return TokenList.read(cluster, TokenNotes.read(preferences));
    }

    /** Returns the members by their IDs. */
    public Map<NodeId, Node> nodes() {
        return cluster.nodes().stream().collect(Collectors.toMap(Node::id, node -> node, (first, second) -> first));
    }
}
