package dev.keyturn.token.plan;

import static java.util.stream.Collectors.joining;

import dev.keyturn.base.Durations;
import dev.keyturn.base.PlainText;
import dev.keyturn.consul.acl.AclToken;
import dev.keyturn.procedure.Plan;
import dev.keyturn.token.holder.RestartHolder;
import dev.keyturn.token.journal.Delivery;
import dev.keyturn.token.journal.Rotation;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** The plan of any procedure whose journal is a {@link Rotation}. */
public sealed interface TokenPlan extends Plan permits RotationPlan, HandoverPlan {
    /** Returns its first journal. */
    Rotation begin(String id, Instant now);

    /** Returns the token that it is about. */
    AclToken subject();

    List<Delivery> deliveries();

    /** Counts the nodes, other places and restarts, and adds the length of the trial if there is one. */
    static String summary(List<Delivery> deliveries, Duration expected) {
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
        Stream<String> parts = counts.entrySet().stream()
                .filter(each -> each.getValue() > 0)
                .map(each -> PlainText.count(each.getValue(), each.getKey()));
        return Stream.concat(
                        deliveries.isEmpty() ? Stream.of("No holder") : parts,
                        expected.isZero()
                                ? Stream.empty()
                                : Stream.of("a trial of about " + Durations.roughly(expected)))
                .collect(joining(", "));
    }
}
