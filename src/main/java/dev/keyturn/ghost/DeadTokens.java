package dev.keyturn.ghost;

import static java.util.Objects.requireNonNull;

import dev.keyturn.base.Futures;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.disk.AgentDisk;
import dev.keyturn.cluster.live.Agent;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.consul.acl.AclApi;
import dev.keyturn.consul.client.ConsulException;
import dev.keyturn.consul.client.Permission;
import dev.keyturn.consul.config.AgentConfig;
import dev.keyturn.consul.config.AgentDataDir;
import dev.keyturn.consul.config.AgentSlot;
import dev.keyturn.consul.service.Registrations;
import dev.keyturn.consul.service.StoredRegistration;
import dev.keyturn.net.FanOut;
import dev.keyturn.token.inventory.TokenUses;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds on a node's disk the registrations whose token no longer works, which no API shows. */
final class DeadTokens {
    /** This limit is for each node. With a scan's 32 nodes at once, that stays below the 200 connections that Consul allows a client. */
    private static final int QUESTIONS_AT_ONCE = 4;

    private final ConsulCluster cluster;
    private final Map<Secret, CompletableFuture<Boolean>> alive = new ConcurrentHashMap<>();

    /**
     * Says what is wrong with one registration's tokens.
     *
     * @param file the configuration file that has to be mended, or empty
     */
    record Fault(List<String> evidence, String file) {
        Fault and(Fault other) {
            return new Fault(
                    Stream.concat(evidence.stream(), other.evidence.stream())
                            .distinct()
                            .toList(),
                    file.isEmpty() ? other.file : file);
        }
    }

    DeadTokens(ConsulCluster cluster) {
        this.cluster = cluster;
    }

    /** Returns the faults by the registration's ID. The listener is told what could not be read. */
    Map<String, Fault> on(AgentDisk disk, Node node, @Nullable Agent agent, Consumer<String> unchecked) {
        String name = node.name();
        String ownName = node.member().name();
        AgentDataDir first = disk.data();
        first.damaged().forEach(file -> unchecked.accept(file + " is damaged"));
        for (Permission right :
                cluster.lacking(Permission.toRead(StoredRegistration.rights(first.definitions(), name)))) {
            unchecked.accept("Keyturn's token lacks " + right + ", which is registered there");
        }
        Map<String, Fault> found = new TreeMap<>();
        Map<StoredRegistration, String> faults = faults(first.definitions(), ownName, agent);
        if (!faults.isEmpty()) {
            // A service that was deregistered just before its token was deleted is no ghost.
            List<StoredRegistration> still = disk.data().definitions();
            faults.keySet()
                    .removeIf(each -> still.stream()
                            .noneMatch(other -> other.isCheck() == each.isCheck()
                                    && other.id().equals(each.id())
                                    && other.token().equals(each.token())));
        }
        Map<List<String>, List<StoredRegistration>> alike = new LinkedHashMap<>();
        faults.forEach((part, why) -> alike.computeIfAbsent(List.of(part.owner(), why), any -> new ArrayList<>())
                .add(part));
        alike.forEach((key, parts) -> {
            String evidence =
                    "The token that registered " + PlainText.few(TokenUses.words(parts)) + " " + key.get(1) + ".";
            found.merge(key.get(0), new Fault(List.of(evidence), ""), Fault::and);
        });

        AgentDisk.Configuration configuration = disk.configuration();
        configuration
                .unreadable()
                .forEach(each -> unchecked.accept("cannot read " + each.source() + ": " + each.message()));
        Secret fallback = TokenUses.inSlot(first, configuration, AgentSlot.CONFIG_FILE_SERVICE_REGISTRATION);
        Registrations listed = configuration.own().values().stream()
                        .allMatch(file -> file.registrations().isEmpty())
                ? Registrations.NONE
                : agent != null
                        ? agent.api().registrations()
                        : cluster.catalog().registrations(name);
        configuration.own().forEach((path, file) -> {
            for (AgentConfig.Configured each : file.registrations()) {
                boolean own = !each.token().isEmpty();
                String subject = own
                        ? "The token that " + path + " gives " + each.words()
                        : path + " gives " + each.words() + " no token, and the agent's own for that";
                listed.find(each.id())
                        .flatMap(part -> fault(own ? each.token() : fallback, part.rights(ownName), agent))
                        .map(why -> new Fault(List.of(subject + " " + why + "."), path))
                        .ifPresent(fault -> found.merge(each.id(), fault, Fault::and));
            }
        });
        return found;
    }

    /** Says what is wrong with the token of each definition that its agent could not sync. */
    Map<StoredRegistration, String> faults(List<StoredRegistration> definitions, String node, @Nullable Agent agent) {
        record Question(Secret token, List<Permission> rights) {}
        Function<StoredRegistration, Question> about = each -> new Question(each.token(), each.rights(node));
        Map<Question, String> answers = new ConcurrentHashMap<>();
        FanOut.map(
                definitions.stream().map(about).distinct().toList(),
                QUESTIONS_AT_ONCE,
                question -> fault(question.token(), question.rights(), agent).map(why -> answers.put(question, why)));
        Map<StoredRegistration, String> faults = new LinkedHashMap<>();
        for (StoredRegistration each : definitions) {
            Optional.ofNullable(answers.get(about.apply(each))).ifPresent(why -> faults.put(each, why));
        }
        return faults;
    }

    /** No token means the agent's default one, which only that agent can be asked about. */
    private Optional<String> fault(Secret token, List<Permission> rights, @Nullable Agent agent) {
        if (token.isEmpty() && agent == null) {
            return Optional.empty();
        }
        try {
            if (!token.isEmpty() && !isAlive(token)) {
                return Optional.of("no longer exists");
            }
            AclApi acl = token.isEmpty() ? requireNonNull(agent).api().acl() : cluster.acl();
            return acl.lacking(token, rights).stream().findFirst().map(right -> "lacks " + right);
        } catch (ConsulException e) {
            if (e.isTokenNotFound() && (token.isEmpty() || !cluster.acl().exists(token))) {
                return Optional.of("no longer exists");
            }
            throw e;
        }
    }

    /** Asks once for each token. The map is not locked meanwhile, so other tokens do not wait. */
    private boolean isAlive(Secret token) {
        CompletableFuture<Boolean> own = new CompletableFuture<>();
        CompletableFuture<Boolean> earlier = alive.putIfAbsent(token, own);
        if (earlier != null) {
            return Futures.join(earlier);
        }
        Futures.complete(own, () -> cluster.acl().exists(token));
        if (own.isCompletedExceptionally()) {
            alive.remove(token);
        }
        return Futures.join(own);
    }
}
