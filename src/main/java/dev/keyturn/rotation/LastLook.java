package dev.keyturn.rotation;

import static java.util.Objects.requireNonNull;

import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.AgentDisk;
import dev.keyturn.cluster.Node;
import dev.keyturn.consul.AgentSlot;
import dev.keyturn.consul.DataFolder;
import dev.keyturn.consul.Definition;
import dev.keyturn.consul.Registration;
import dev.keyturn.net.FanOut;
import dev.keyturn.procedure.Blocker;
import dev.keyturn.tokens.Holder;
import dev.keyturn.tokens.Holdings;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.stream.Stream;

/** Reads the nodes' disks once all holders are served, for registrations that still have the outgoing token. */
final class LastLook {
    private final Run run;
    private final Map<Node, DataFolder> disks;
    private final Map<Node, AgentDisk.Configuration> configurations;

    LastLook(Run run) {
        this(run, new ConcurrentHashMap<>(), new ConcurrentHashMap<>());
    }

    private LastLook(Run run, Map<Node, DataFolder> disks, Map<Node, AgentDisk.Configuration> configurations) {
        this.run = run;
        this.disks = disks;
        this.configurations = configurations;
    }

    /** The same readings, for another rotation of the wave. */
    LastLook on(Run other) {
        return new LastLook(other, disks, configurations);
    }

    /** Reads these nodes, as far as there is host access to them. */
    void read(Collection<Node> nodes) {
        Set<String> unreadable = new ConcurrentSkipListSet<>();
        FanOut.forEach(
                nodes.stream()
                        .filter(node ->
                                node.member().alive() && run.cluster().hosts().covers(node))
                        .toList(),
                node -> {
                    run.cancellation.check();
                    try {
                        AgentDisk disk = new AgentDisk(run.cluster(), node);
                        disks.put(node, disk.data());
                        configurations.put(node, disk.configuration());
                    } catch (KeyturnException e) {
                        disks.remove(node);
                        unreadable.add(node.name());
                    }
                });
        if (!unreadable.isEmpty()) {
            run.warn(
                    "Not checked for registrations with " + run.now().outgoing().words()
                            + ", because their disks could not be read: " + PlainText.few(unreadable) + ".");
        }
    }

    List<Node> withLeftovers() {
        return disks.keySet().stream()
                .filter(node -> !leftovers(node).isEmpty())
                .sorted(Comparator.comparing(Node::name))
                .toList();
    }

    /** Throws the reason to pause, unless the administrator has accepted that. */
    void requireNoneLeft() {
        List<Node> nodes = withLeftovers();
        if (nodes.isEmpty()) {
            return;
        }
        String what = PlainText.few(nodes.stream()
                .flatMap(node -> leftovers(node).stream().map(words -> words + " on " + node.name()))
                .toList());
        String token = run.now().outgoing().words();
        if (run.now().terms().accepted().contains(Blocker.Code.REGISTRATION_UNCOVERED)) {
            run.warn("Left with " + token + ", as you accepted: " + what + ".");
            return;
        }
        throw new PauseException(new Pause(
                Pause.REGISTRATION_UNCOVERED,
                token + " has not been removed, because it is still the token of " + what,
                "add the holder and resume. If a process registers again with the token that it has in memory, restart it with a run holder",
                nodes.stream()
                        .flatMap(node -> Stream.concat(
                                configured(node).map(path -> Holder.on(node.name(), Holder.Kind.FILE, path)),
                                Stream.of(Holder.services(node.name()))))
                        .toList()));
    }

    /** Whether the disk shows that every part of the registration has some other token than the outgoing one. */
    boolean clears(Node node, Registration registration) {
        List<Definition> parts = Stream.ofNullable(disks.get(node))
                .flatMap(data -> data.definitions().stream())
                .filter(each -> each.owner().equals(registration.id()))
                .toList();
        return parts.size() >= registration.parts().size()
                && parts.stream()
                        .noneMatch(each ->
                                each.token().isEmpty() || run.outgoingSecrets().contains(each.token()));
    }

    /** Whether the disk shows that some part of it has the outgoing token. */
    boolean convicts(Node node, Registration registration) {
        return stored(node).stream().anyMatch(each -> each.owner().equals(registration.id()));
    }

    /** What the node's disk shows in that slot, which may be an empty secret. Empty if the disk was not read. */
    Optional<Secret> slot(Node node, AgentSlot slot) {
        return Optional.ofNullable(disks.get(node))
                .map(data -> Holdings.inSlot(data, requireNonNull(configurations.get(node)), slot));
    }

    private List<String> leftovers(Node node) {
        return Stream.concat(
                        Holdings.words(stored(node)).stream(),
                        configured(node).map(path -> "what " + path + " registers"))
                .toList();
    }

    private List<Definition> stored(Node node) {
        return Stream.ofNullable(disks.get(node))
                .flatMap(data -> run.outgoingSecrets().stream().flatMap(secret -> data.registeredWith(secret).stream()))
                .toList();
    }

    private Stream<String> configured(Node node) {
        return Stream.ofNullable(configurations.get(node))
                .flatMap(each -> each.own().entrySet().stream())
                .filter(file ->
                        !file.getValue().registeredWith(run.outgoing().secret()).isEmpty())
                .map(Map.Entry::getKey);
    }
}
