package dev.keyturn.token.holder;

import static java.util.stream.Collectors.joining;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.InputFiles;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.cluster.saved.NodeId;
import dev.keyturn.cluster.saved.NodePattern;
import dev.keyturn.cluster.saved.NodeTemplate;
import dev.keyturn.consul.config.AgentSlot;
import dev.keyturn.consul.service.Esm;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A place that has a token's secret, written {@code KIND[@NODES][:ARGUMENT]}.
 *
 * @param folder where a command for this workstation was named, and so where it runs ever after; for a key, its datacenter if that is another; otherwise empty
 */
public record Holder(Kind kind, List<NodePattern> nodes, String argument, String folder) {
    /** This is keyturn's own credential for the cluster. */
    public static final Holder KEYTURN = new Holder(Kind.KEYTURN, List.of(), "");

    private static final String FORMS =
            "write agent@NODES[:SLOT], services@NODES, file[@NODES]:PATH, kv[@DC]:KEY, query:ID, store:NAME/KEY, run[@NODES]:COMMAND or manual:LABEL";

    /** The kinds, in the order in which a rotation serves them. */
    public enum Kind {
        STORE,
        KV,
        QUERY,
        FILE,
        AGENT,
        SERVICES,
        RUN,
        KEYTURN,
        MANUAL;

        public String word() {
            return name().toLowerCase(Locale.ROOT);
        }

        public boolean takesNodes() {
            return this == FILE || this == AGENT || this == SERVICES || this == RUN;
        }
    }

    /** A relative path is made absolute here, since a holder is remembered and used from other folders. */
    public static Holder parse(String typed) {
        String text = typed.strip();
        int colon = text.indexOf(':');
        String head = colon < 0 ? text : text.substring(0, colon);
        int at = head.indexOf('@');
        String word = at < 0 ? head : head.substring(0, at);
        Kind kind = Stream.of(Kind.values())
                .filter(each -> each.word().equals(word))
                .findFirst()
                .orElseThrow(() -> new BadInputException("'" + word + "' is not a kind of holder", FORMS));
        return of(
                kind,
                at < 0 ? List.of() : NodePattern.parseList(head.substring(at + 1)),
                colon < 0 ? "" : text.substring(colon + 1));
    }

    Holder(Kind kind, List<NodePattern> nodes, String argument) {
        this(
                kind,
                nodes,
                argument,
                kind == Kind.RUN && nodes.isEmpty()
                        ? Path.of("").toAbsolutePath().toString()
                        : "");
    }

    public static Holder of(Kind kind, List<NodePattern> nodes, String typedArgument) {
        String argument = typedArgument.strip();
        if (nodes.stream().anyMatch(pattern -> pattern.text().contains(":"))) {
            throw new BadInputException("a node's name in a holder cannot have a colon", "write ? in its place");
        }
        if (nodes.isEmpty() && (kind == Kind.AGENT || kind == Kind.SERVICES)) {
            throw new BadInputException(
                    "the " + kind.word() + " holder needs its nodes",
                    "write " + kind.word() + "@NODES, like " + kind.word() + "@n1,web-*");
        }
        if (kind == Kind.AGENT) {
            return new Holder(
                    kind,
                    nodes,
                    argument.isEmpty()
                            ? AgentSlot.AGENT.word()
                            : AgentSlot.named(argument).word());
        }
        if (kind == Kind.KV && nodes.size() == 1 && nodes.get(0).text().matches("[\\w-]+") && !argument.isEmpty()) {
            return key(nodes.get(0).text(), of(kind, List.of(), argument).argument);
        }
        if (!nodes.isEmpty() && !kind.takesNodes()) {
            throw new BadInputException("a " + kind.word() + " holder takes no nodes", FORMS);
        }
        if (argument.isEmpty() != (kind == Kind.KEYTURN || kind == Kind.SERVICES)) {
            throw new BadInputException("the " + kind.word() + " holder is incomplete or has too much", FORMS);
        }
        String place = switch (kind) {
            case FILE -> nodes.isEmpty() ? absolute(argument) : onNode(argument);
            case KV -> key(argument);
            case QUERY -> queryId(argument);
            case STORE -> SecretStore.checkedPlace(argument);
            default -> argument;
        };
        if (!place.equals(place.strip())) {
            throw new BadInputException("'" + place + "' starts or ends with a space", "serve it through a run holder");
        }
        return new Holder(kind, nodes, place);
    }

    /** An empty datacenter is the one at the cluster's address, or that of a local token. */
    public static Holder key(String datacenter, String key) {
        return new Holder(Kind.KV, List.of(), key, datacenter);
    }

    /** Returns whether it stands for a different place with each node of a batch. */
    public boolean isTemplate() {
        return nodes.isEmpty()
                ? NodeTemplate.hasField(argument)
                : nodes.stream().anyMatch(pattern -> NodeTemplate.hasField(pattern.text()));
    }

    /** Returns its part for the token of this node in a batch. Empty if it names only other nodes. */
    public Optional<Holder> forOwner(Node node) {
        if (nodes.isEmpty()) {
            return Optional.of(new Holder(kind, nodes, NodeTemplate.fill(argument, node.member()), folder));
        }
        return isTemplate() || names(node.id()) ? Optional.of(at(node)) : Optional.empty();
    }

    /** Returns a holder on one node. The name is taken as it is, whatever characters it has. */
    public static Holder on(String node, Kind kind, String argument) {
        return new Holder(kind, List.of(new NodePattern(node)), argument);
    }

    public static Holder agent(String node, AgentSlot slot) {
        return on(node, Kind.AGENT, slot.word());
    }

    public static Holder services(String node) {
        return on(node, Kind.SERVICES, "");
    }

    /** Returns the agent's own arguments, which only a person can change. */
    public static Holder commandLineOf(String node) {
        return new Holder(Kind.MANUAL, List.of(), "the command line of consul on " + node);
    }

    /** Returns the usual way to make consul-esm read its token again. */
    public static Holder restartOfEsm(String node) {
        return on(node, Kind.RUN, "systemctl restart " + Esm.SERVICE);
    }

    /** Returns this holder's part on one of its nodes. Throws if the node's name cannot be filled in. */
    public Holder at(Node node) {
        return on(node.name(), kind, NodeTemplate.fill(argument, node.member()));
    }

    /** Returns whether the other is this holder, or its part on that node. */
    public boolean covers(Holder other, @Nullable Node node) {
        return toString().equals(other.toString()) || (node != null && includes(other, node));
    }

    /** Returns whether that holder on one node is part of this one. */
    public boolean includes(Holder part, Node node) {
        try {
            return names(node.id()) && at(node).equals(part);
        } catch (KeyturnException e) {
            return false;
        }
    }

    public boolean names(NodeId node) {
        return nodes.stream().anyMatch(pattern -> pattern.matches(node));
    }

    /** Returns the first few, for a message. */
    public static String few(Collection<Holder> holders) {
        return PlainText.few(holders.stream().map(Holder::toString).toList());
    }

    public boolean isReplicationSlot() {
        return kind == Kind.AGENT && slot() == AgentSlot.REPLICATION;
    }

    public AgentSlot slot() {
        return AgentSlot.named(argument);
    }

    private static String absolute(String typed) {
        Path path = InputFiles.path(typed).toAbsolutePath();
        // Folding ".." away would name another file where the folder before it is a symbolic link.
        return (typed.contains("..") ? path : path.normalize()).toString();
    }

    private static String onNode(String path) {
        if (!path.startsWith("/") || path.endsWith("/") || path.chars().anyMatch(Character::isISOControl)) {
            throw new BadInputException(
                    "'" + path + "' is not the absolute path of a file",
                    "write it as the node has it, like /etc/consul.d/acl.hcl");
        }
        return path;
    }

    private static String queryId(String typed) {
        if (!typed.matches("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}")) {
            throw new BadInputException(
                    "'" + typed + "' is not the ID of a prepared query",
                    "'keyturn token holders' lists those that have a token");
        }
        return typed.toLowerCase(Locale.ROOT);
    }

    private static String key(String typed) {
        String key = typed.replaceFirst("^/+", "");
        if (key.isEmpty() || key.endsWith("/")) {
            throw new BadInputException("'" + typed + "' is a folder, not a key", "write it like app/web/token");
        }
        return key;
    }

    @Override
    public String toString() {
        String where = nodes.isEmpty()
                ? (kind == Kind.KV && !folder.isEmpty() ? "@" + folder : "")
                : "@" + nodes.stream().map(NodePattern::text).collect(joining(","));
        boolean implied = argument.isEmpty() || (kind == Kind.AGENT && slot() == AgentSlot.AGENT);
        return kind.word() + where + (implied ? "" : ":" + argument);
    }
}
