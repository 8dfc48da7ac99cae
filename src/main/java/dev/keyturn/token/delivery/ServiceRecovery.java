package dev.keyturn.token.delivery;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.keyturn.base.Deadline;
import dev.keyturn.base.Durations;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.consul.service.Esm;
import dev.keyturn.consul.service.Registration;
import dev.keyturn.consul.service.StoredRegistration;
import dev.keyturn.net.FanOut;
import dev.keyturn.token.inventory.TokenReach;
import dev.keyturn.token.journal.Delivery;
import dev.keyturn.token.journal.RotationRun;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * Waits after a command until the services that it may have restarted are passing again, so that the next instance is
 * not restarted while this one is down. Instances are counted by name, since a restart may change the ID.
 */
final class ServiceRecovery {
    private final RotationRun run;
    private final List<Node> nodes;
    private final Map<String, Integer> awaited;
    private final Duration longestCheck;
    /** These are the instances that were passing before the command, and have been ever since. */
    private final Set<String> undisturbed = new HashSet<>();

    private ServiceRecovery(
            RotationRun run, Delivery delivery, Map<Node, List<Registration>> candidates, Duration longestCheck) {
        this.run = run;
        this.longestCheck = longestCheck;
        Map<String, Integer> counts = new TreeMap<>();
        candidates.forEach((node, all) -> all.stream()
                .filter(ServiceRecovery::isCheckedAndPassing)
                .forEach(each -> {
                    counts.merge(nameOf(each), 1, Integer::sum);
                    undisturbed.add(life(node, each));
                }));
        // A repeat must wait for what was passing before the first try, which that try may have left down.
        delivery.awaited().forEach((name, count) -> counts.merge(name, count, Math::max));
        this.awaited = counts;
        this.nodes = run.cluster().nodes().stream()
                .filter(node -> delivery.node() == null || node.id().equals(delivery.node()))
                .toList();
        if (!awaited.isEmpty()) {
            run.commit(edit -> edit.delivery(delivery.begun().awaiting(awaited)));
        }
    }

    /** Returns the node's services that the token could have registered, less those that its disk shows to be another's, and those that are named as one of the programs. */
    static ServiceRecovery onNode(RotationRun run, Delivery delivery, NodeTarget target, Set<String> programs) {
        List<StoredRegistration> stored = storedOn(target);
        Set<Secret> ours =
                Set.copyOf(List.of(run.incoming().secret(), run.outgoing().secret(), Secret.of("")));
        TokenReach reach = new TokenReach(
                run.cluster(), List.of(target.node()), run.incoming().secret());
        List<Registration> candidates = run.cluster().catalog().registrations(target.name()).all().stream()
                .filter(ServiceRecovery::isCheckedAndPassing)
                .filter(each -> programs.contains(nameOf(each))
                        || (reach.includes(target.name(), each)
                                && stored.stream()
                                        .noneMatch(part -> !part.isCheck()
                                                && part.id().equals(each.id())
                                                && !ours.contains(part.token()))))
                .toList();
        Duration longest = candidates.stream()
                .map(each -> stored.stream()
                        .filter(part -> part.isCheck() && part.owner().equals(each.id()))
                        .map(StoredRegistration::period)
                        .reduce(Durations::longer)
                        .orElse(Esm.TTL))
                .reduce(Duration.ZERO, Durations::longer);
        return new ServiceRecovery(run, delivery, Map.of(target.node(), candidates), longest);
    }

    /** A command on this workstation could restart anything anywhere. Only consul-esm is known to need the wait. */
    static ServiceRecovery ofEsm(RotationRun run, Delivery delivery) {
        Map<Node, List<Registration>> instances = new HashMap<>();
        if (run.cluster().catalog().serviceNames().contains(Esm.SERVICE)) {
            inReach(run, run.cluster().nodes())
                    .forEach((node, all) -> instances.put(
                            node, all.stream().filter(Registration::isEsm).toList()));
        }
        return new ServiceRecovery(run, delivery, instances, Esm.TTL);
    }

    /** Returns what came back, in words to follow the command's own result. Throws if something did not. */
    String await() {
        if (awaited.isEmpty()) {
            return "";
        }
        String names = PlainText.few(awaited.keySet());
        run.doing("Waiting until " + names + " " + (awaited.size() == 1 ? "is" : "are") + " passing again");
        // A process that died goes on passing until its check notices, so an undisturbed one counts only after that
        // long.
        Deadline noticed =
                Deadline.after(Durations.shorter(longestCheck, run.pace().listening())
                        .plus(run.pace().drain()));
        Set<String> down = new TreeSet<>();
        if (!run.cancellation.waitUntil(run.pace().recovery(), () -> {
            down.clear();
            down.addAll(notBack(noticed.hasPassed()));
            return down.isEmpty();
        })) {
            throw new KeyturnException(
                    ErrorCode.NOT_RECOVERED,
                    "the command ran, but " + PlainText.few(down) + " did not return to passing within "
                            + Durations.format(run.pace().recovery()),
                    "nothing further was restarted; check that service");
        }
        return "; " + names + " passed again";
    }

    private List<String> notBack(boolean timeToNotice) {
        Map<String, List<String>> passing = FanOut.flatMap(
                        nodes,
                        node -> run.cluster().catalog().registrations(node.name()).all().stream()
                                .filter(ServiceRecovery::isCheckedAndPassing)
                                .map(each -> Map.entry(nameOf(each), life(node, each)))
                                .toList())
                .stream()
                .collect(Collectors.groupingBy(
                        Map.Entry::getKey, Collectors.mapping(Map.Entry::getValue, Collectors.toList())));
        undisturbed.retainAll(passing.values().stream().flatMap(List::stream).collect(toSet()));
        return awaited.entrySet().stream()
                .filter(each -> {
                    List<String> lives = passing.getOrDefault(each.getKey(), List.of());
                    return lives.stream()
                                    .filter(life -> timeToNotice || !undisturbed.contains(life))
                                    .count()
                            < each.getValue();
                })
                .map(Map.Entry::getKey)
                .toList();
    }

    private static Map<Node, List<Registration>> inReach(RotationRun run, List<Node> nodes) {
        return new TokenReach(run.cluster(), nodes, run.incoming().secret()).inCatalog(nodes);
    }

    private static List<StoredRegistration> storedOn(NodeTarget target) {
        try {
            return target.disk().data().definitions();
        } catch (KeyturnException e) {
            return List.of();
        }
    }

    private static boolean isCheckedAndPassing(Registration registration) {
        return registration.service() != null && !registration.checks().isEmpty() && registration.isPassing();
    }

    private static String nameOf(Registration registration) {
        return requireNonNull(registration.service()).name();
    }

    /** Changes when the instance is deregistered and registered again. */
    private static String life(Node node, Registration registration) {
        return node.name() + " " + registration.id() + " "
                + requireNonNull(registration.service()).createIndex();
    }
}
