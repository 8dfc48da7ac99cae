package dev.keyturn.ghosts;

import static java.util.Objects.requireNonNull;

import dev.keyturn.base.PlainText;
import dev.keyturn.base.Secret;
import dev.keyturn.base.Unchecked;
import dev.keyturn.cluster.AgentDisk;
import dev.keyturn.cluster.ConsulCluster;
import dev.keyturn.consul.ConsulException;
import dev.keyturn.consul.DataFolder;
import dev.keyturn.consul.Definition;
import dev.keyturn.consul.Permission;
import dev.keyturn.tokens.Holdings;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/** Finds on a node's disk the registrations whose token no longer works, which no API shows. */
final class DeadTokens {
    private final ConsulCluster cluster;
    private final Map<Secret, Boolean> alive = new ConcurrentHashMap<>();

    DeadTokens(ConsulCluster cluster) {
        this.cluster = cluster;
    }

    /** Evidence, by registration. What could not be read is added to the list. */
    Map<String, List<String>> on(AgentDisk disk, String node, List<Unchecked> unchecked) {
        DataFolder first = disk.data();
        first.damaged().forEach(file -> unchecked.add(new Unchecked(node, file + " is damaged")));
        Map<String, List<String>> found = new TreeMap<>();
        Map<Definition, String> faults = faults(first.definitions(), node);
        if (!faults.isEmpty()) {
            // A service that was deregistered just before its token was deleted is no ghost.
            List<Definition> still = disk.data().definitions();
            faults.keySet()
                    .removeIf(each -> still.stream()
                            .noneMatch(other -> other.isCheck() == each.isCheck()
                                    && other.id().equals(each.id())
                                    && other.token().equals(each.token())));
        }
        faults.keySet().stream()
                .collect(Collectors.groupingBy(
                        each -> List.of(each.owner(), requireNonNull(faults.get(each))),
                        LinkedHashMap::new,
                        Collectors.toList()))
                .forEach((key, parts) -> add(
                        found,
                        key.get(0),
                        "The token that registered " + PlainText.few(Holdings.words(parts)) + " " + key.get(1) + "."));
        AgentDisk.Configuration configuration = disk.configuration();
        configuration
                .unreadable()
                .forEach(each ->
                        unchecked.add(new Unchecked(node, "cannot read " + each.source() + ": " + each.message())));
        configuration
                .own()
                .forEach((path, file) -> file.registrations().stream()
                        .filter(each -> !isAlive(each.token()))
                        .forEach(each -> add(
                                found,
                                each.id(),
                                "The token that " + path + " gives " + each.words() + " no longer exists.")));
        return found;
    }

    /** What is wrong with the token of each definition that its agent could not sync. */
    Map<Definition, String> faults(List<Definition> definitions, String node) {
        Map<Definition, String> faults = new LinkedHashMap<>();
        definitions.stream()
                .filter(each -> !each.token().isEmpty())
                .collect(Collectors.groupingBy(Definition::token, LinkedHashMap::new, Collectors.toList()))
                .forEach((token, parts) -> {
                    Optional<Set<Permission>> allowed = allowed(
                            token,
                            parts.stream()
                                    .flatMap(each -> each.rights(node).stream())
                                    .toList());
                    for (Definition part : parts) {
                        if (allowed.isEmpty()) {
                            faults.put(part, "no longer exists");
                        } else {
                            part.rights(node).stream()
                                    .filter(right -> !allowed.get().contains(right))
                                    .findFirst()
                                    .ifPresent(right -> faults.put(part, "has lost " + right));
                        }
                    }
                });
        return faults;
    }

    private Optional<Set<Permission>> allowed(Secret token, List<Permission> rights) {
        try {
            return isAlive(token) ? Optional.of(cluster.acl().allowedOrAll(token, rights)) : Optional.empty();
        } catch (ConsulException e) {
            if (e.isTokenNotFound() && !cluster.acl().exists(token)) {
                return Optional.empty();
            }
            throw e;
        }
    }

    private boolean isAlive(Secret token) {
        return alive.computeIfAbsent(token, cluster.acl()::exists);
    }

    private static void add(Map<String, List<String>> found, String id, String evidence) {
        found.computeIfAbsent(id, key -> new ArrayList<>()).add(evidence);
    }
}
