package dev.keyturn.token.journal;

import static java.util.Objects.requireNonNullElse;

import dev.keyturn.base.Durations;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.consul.config.AgentInfo;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * What a trial has to outlast, by the agents' own settings.
 *
 * @param tokenTtl an agent goes on accepting a deleted token for this long
 * @param longestQuery a client that waits in a blocking query is refused only when it asks again
 * @param longestSync every agent has had a full sync by then
 */
public record TrialLength(Duration tokenTtl, Duration longestQuery, Duration longestSync) {
    private static final Duration USUAL_TTL = Duration.ofSeconds(30);
    private static final Duration USUAL_QUERY = Duration.ofSeconds(638);

    /** This is how often an agent checks the token of an Envoy that is connected to it. */
    private static final Duration ENVOY_CHECK = Duration.ofMinutes(5);

    /** Consul's defaults count where no agent tells its settings. */
    public static TrialLength of(ConsulCluster cluster, List<AgentInfo> watched, int nodes, Timeouts pace) {
        List<AgentInfo> agents = Stream.concat(watched.stream(), cluster.answeringAgent().stream())
                .toList();
        Duration query = longest(agents, AgentInfo::longestQuery).orElse(USUAL_QUERY);
        boolean envoyWaitsLonger = query.compareTo(ENVOY_CHECK) < 0
                && agents.stream().anyMatch(AgentInfo::servesEnvoy)
                && cluster.catalog().serviceNames().stream().anyMatch(name -> name.matches(".*-(proxy|gateway)"));
        return new TrialLength(
                longest(agents, AgentInfo::tokenTtl).orElse(USUAL_TTL),
                envoyWaitsLonger ? ENVOY_CHECK : query,
                longest(agents, info -> info.longestSyncGap(nodes))
                        .orElse(Duration.ZERO)
                        .plus(pace.proof()));
    }

    /** By then every client that was waiting has had to ask again, and past the agents' caches. */
    public Duration untilAllHaveAsked() {
        return tokenTtl.plus(longestQuery);
    }

    /** Returns the time between two deletions of a batch: enough for a busy client to be refused, but a quarter of a trial for all together. */
    public Duration betweenWaves(int waves, Timeouts pace) {
        return Durations.shorter(
                tokenTtl.plus(pace.drain()), untilAllHaveAsked().dividedBy(4L * Math.max(1, waves - 1)));
    }

    private static Optional<Duration> longest(List<AgentInfo> agents, Function<AgentInfo, Duration> setting) {
        return agents.stream().map(setting).reduce(Durations::longer);
    }

    /** Returns how long to listen before the deletion. */
    public static Duration listeningTime(RotationOptions terms, Timeouts pace) {
        return Durations.longer(
                pace.drain(), Durations.shorter(requireNonNullElse(terms.trial(), pace.listening()), pace.listening()));
    }
}
