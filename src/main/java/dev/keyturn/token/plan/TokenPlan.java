package dev.keyturn.token.plan;

import static java.util.stream.Collectors.joining;

import dev.keyturn.base.Durations;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.Json;
import dev.keyturn.base.PlainText;
import dev.keyturn.consul.acl.AclToken;
import dev.keyturn.procedure.model.Plan;
import dev.keyturn.token.holder.CommandHolder;
import dev.keyturn.token.holder.RestartHolder;
import dev.keyturn.token.journal.Delivery;
import dev.keyturn.token.journal.Rotation;
import dev.keyturn.token.journal.RotationOptions;
import dev.keyturn.token.journal.Timeouts;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** The plan of any procedure whose journal is a {@link Rotation}. */
public sealed interface TokenPlan extends Plan permits RotationPlan, HandoverPlan {
    /** Returns its first journal. */
    Rotation begin(String id, Instant now);

    /** Returns the token that it is about. */
    AclToken subject();

    List<Delivery> deliveries();

    String cluster();

    RotationOptions terms();

    @Override
    default Set<ErrorCode> accepted() {
        return terms().accepted();
    }

    @Override
    default void describe(Json json) {
        json.put("kind", terms().purpose().kind)
                .put("cluster", cluster())
                .put("description", subject().description())
                .put("oldAccessor", subject().accessor())
                .put("newAccessor", null)
                .put("holders", deliveries().stream().map(Delivery::json).toList());
    }

    /** Counts the nodes, other places and restarts, and adds how long those and the trial are expected to take. */
    static String summary(List<Delivery> deliveries, Duration trial) {
        Map<String, Long> counts = new LinkedHashMap<>();
        counts.put(
                "node",
                deliveries.stream()
                        .map(Delivery::node)
                        .filter(Objects::nonNull)
                        .distinct()
                        .count());
        counts.put(
                deliveries.stream().anyMatch(each -> each.node() != null) ? "other place" : "place",
                deliveries.stream().filter(each -> each.node() == null).count());
        counts.put(
                "restart",
                deliveries.stream()
                        .filter(each -> each.holder() instanceof RestartHolder)
                        .count());
        // Restarts and commands go one at a time, and each waits for health. The rest is over in seconds.
        Duration expected = trial.plus(Timeouts.STANDARD
                .listening()
                .multipliedBy(deliveries.stream()
                        .filter(each ->
                                each.holder() instanceof RestartHolder || each.holder() instanceof CommandHolder)
                        .count()));
        Stream<String> parts = counts.entrySet().stream()
                .filter(each -> each.getValue() > 0)
                .map(each -> PlainText.count(each.getValue(), each.getKey()));
        return Stream.concat(
                        deliveries.isEmpty() ? Stream.of("No holder") : parts,
                        expected.isZero() ? Stream.empty() : Stream.of("about " + Durations.roughly(expected)))
                .collect(joining(", "));
    }
}
