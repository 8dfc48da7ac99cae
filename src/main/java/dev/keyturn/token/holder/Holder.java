package dev.keyturn.token.holder;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.keyturn.base.BadInputException;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Worded;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.cluster.saved.NodeId;
import dev.keyturn.cluster.saved.NodePattern;
import dev.keyturn.cluster.saved.NodeTemplate;
import dev.keyturn.consul.config.AgentSlot;
import dev.keyturn.consul.service.Esm;
import dev.keyturn.token.stores.SecretStore;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A place that has a token's secret, written {@code KIND[@NODES][:ARGUMENT]}. Each kind is a class, which says how it is typed,
 * when it is served and how a plan words it. Holders are immutable, and equal if they name the same place.
 */
public abstract sealed class Holder
        permits AgentHolder,
                CommandHolder,
                ConfigHolder,
                ProcessHolder,
                RestartHolder,
                FileHolder,
                KeyturnHolder,
                KvHolder,
                ManualHolder,
                QueryHolder,
                ServicesHolder,
                StoreHolder {
    /** This is Keyturn's own credential for the cluster. */
    @SuppressWarnings("ClassInitializationDeadlock") // Nothing else ever makes the first KeyturnHolder.
    public static final Holder KEYTURN = new KeyturnHolder();

    private static final String ONCE = "once, ";
    private static final String BY_HAND = "restart what has the token outside systemd on ";

    @JsonValue
    private final Parts parts;

    private final Set<Trait> traits;

    /** The kinds, in the order in which they are listed in a plan, and served on one node. */
    public enum Kind implements Worded {
        STORE(7, ":NAME/KEY", false),
        KV(4, "[@DC]:KEY", false),
        QUERY(5, ":ID", false),
        CONFIG(6, ":KIND/NAME", false),
        FILE(3, "[@NODES]:PATH", true),
        AGENT(1, "@NODES[:SLOT]", true),
        SERVICES(2, "@NODES", true),
        RUN(9, "[@NODES]:COMMAND", true),
        KEYTURN(0, "", false),
        MANUAL(10, ":LABEL", false),
        RESTART(8, "@NODES:UNIT", true),
        PROCESS(0, "@NODE:PID", true);

        private final int placeInLists;
        private final String syntax;
        private final boolean takesNodes;

        Kind(int placeInLists, String syntax, boolean takesNodes) {
            this.placeInLists = placeInLists;
            this.syntax = syntax;
            this.takesNodes = takesNodes;
        }

        /** Returns the kinds that an administrator can name, the most usual first. */
        public static List<Kind> offered() {
            return Stream.of(values())
                    .filter(kind -> kind.placeInLists > 0)
                    .sorted(Comparator.comparing(kind -> kind.placeInLists))
                    .toList();
        }

        public boolean takesNodes() {
            return takesNodes;
        }

        boolean needsNodes() {
            return syntax.startsWith("@");
        }
    }

    /** What the checks of a plan have to know about a kind. */
    enum Trait {
        /** The secret stands in something that can be read, so it can be found there, and serving it again is harmless. */
        CONTENT,
        /** It may pass the secret on to places that Keyturn does not see. */
        OPAQUE
    }

    /** When a holder is served. */
    public enum Stage {
        STORES,
        VALUES,
        NODES,
        COMMANDS,
        KEYTURN,
        PEOPLE,
        RESTARTS
    }

    /**
     * A holder as it is stored.
     *
     * @param folder where a command for this workstation runs, or the datacenter of a key; otherwise empty
     */
    record Parts(Kind kind, List<NodePattern> nodes, String argument, String folder) {}

    Holder(Parts parts, Set<Trait> traits) {
        this.parts = parts;
        this.traits = traits;
    }

    public abstract Stage stage();

    /** Words its delivery on these nodes for a plan. The list is empty for a holder that is on none. */
    public abstract String step(List<String> nodes);

    public final boolean isContent() {
        return traits.contains(Trait.CONTENT);
    }

    public final boolean isOpaque() {
        return traits.contains(Trait.OPAQUE);
    }

    /** Returns whether something that registers services on that node may get its token here. The files are the agent's own. */
    public boolean mayFeedRegistrations(String node, Set<String> agentFiles) {
        return false;
    }

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    static Holder of(Parts parts) {
        return switch (parts.kind) {
            case STORE -> new StoreHolder(parts);
            case KV -> new KvHolder(parts);
            case QUERY -> new QueryHolder(parts);
            case FILE -> new FileHolder(parts);
            case AGENT -> new AgentHolder(parts);
            case SERVICES -> new ServicesHolder(parts);
            case RUN -> new CommandHolder(parts);
            case CONFIG -> new ConfigHolder(parts);
            case RESTART -> new RestartHolder(parts);
            case PROCESS -> new ProcessHolder(parts);
            case KEYTURN -> KEYTURN;
            case MANUAL -> new ManualHolder(parts);
        };
    }

    /** A relative path is made absolute here, since a holder is remembered and used from other folders. */
    public static Holder parse(String typed) {
        String text = typed.strip();
        int colon = text.indexOf(':');
        String head = colon < 0 ? text : text.substring(0, colon);
        int at = head.indexOf('@');
        String word = at < 0 ? head : head.substring(0, at);
        Kind kind = Worded.find(Kind.values(), word)
                .orElseThrow(() -> new BadInputException("'" + word + "' is not a kind of holder", forms()));
        return of(
                kind,
                at < 0 ? List.of() : NodePattern.parseList(head.substring(at + 1)),
                colon < 0 ? "" : text.substring(colon + 1));
    }

    public static Holder of(Kind kind, List<NodePattern> nodes, String typedArgument) {
        String argument = typedArgument.strip();
        if (nodes.stream().anyMatch(pattern -> pattern.text().contains(":"))) {
            throw new BadInputException("a node's name in a holder cannot have a colon", "write ? in its place");
        }
        if (nodes.isEmpty() && kind.needsNodes()) {
            throw new BadInputException(
                    "the " + kind.word() + " holder needs its nodes",
                    "write " + kind.word() + kind.syntax + ", with nodes like n1,web-*");
        }
        if (kind == Kind.KV && nodes.size() == 1 && nodes.get(0).text().matches("[\\w-]+") && !argument.isEmpty()) {
            return key(nodes.get(0).text(), of(kind, List.of(), argument).argument());
        }
        if (!nodes.isEmpty() && !kind.takesNodes) {
            throw new BadInputException("a " + kind.word() + " holder takes no nodes", forms());
        }
        if (kind != Kind.AGENT && argument.isEmpty() != (kind == Kind.KEYTURN || kind == Kind.SERVICES)) {
            throw new BadInputException("the " + kind.word() + " holder is incomplete or has too much", forms());
        }
        String place = switch (kind) {
            case AGENT -> AgentHolder.checkedSlot(argument);
            case FILE -> FileHolder.checkedPath(argument, !nodes.isEmpty());
            case KV -> KvHolder.checkedKey(argument);
            case QUERY -> QueryHolder.checkedId(argument);
            case STORE -> SecretStore.checkedPlace(argument);
            case CONFIG -> ConfigHolder.checkedEntry(argument);
            case RESTART -> RestartHolder.checkedUnit(argument);
            case SERVICES, RUN, KEYTURN, MANUAL, PROCESS -> argument;
        };
        if (!place.equals(place.strip())) {
            throw new BadInputException("'" + place + "' starts or ends with a space", "serve it through a run holder");
        }
        return kind == Kind.RUN && nodes.isEmpty()
                ? command(place, Path.of("").toAbsolutePath())
                : of(new Parts(kind, nodes, place, ""));
    }

    /** An empty datacenter is the one at the cluster's address, or that of a local token. */
    public static Holder key(String datacenter, String key) {
        return of(new Parts(Kind.KV, List.of(), key, datacenter));
    }

    /** Returns a command for this workstation, which runs in that folder ever after. */
    public static Holder command(String command, Path folder) {
        return of(new Parts(Kind.RUN, List.of(), command, folder.toString()));
    }

    public final Kind kind() {
        return parts.kind;
    }

    public final List<NodePattern> nodes() {
        return parts.nodes;
    }

    public final String argument() {
        return parts.argument;
    }

    final Parts parts() {
        return parts;
    }

    public final Holder withNodes(List<NodePattern> others) {
        return of(new Parts(kind(), others, argument(), parts.folder));
    }

    /** Returns whether it stands for a different place with each node of a batch. */
    public boolean isTemplate() {
        return nodes().isEmpty()
                ? NodeTemplate.hasField(argument())
                : nodes().stream().anyMatch(pattern -> NodeTemplate.hasField(pattern.text()));
    }

    /** Returns its part for the token of this node in a batch. Empty if it names only other nodes. */
    public Optional<Holder> forOwner(Node node) {
        if (nodes().isEmpty()) {
            return Optional.of(
                    of(new Parts(kind(), nodes(), NodeTemplate.fill(argument(), node.member()), parts.folder)));
        }
        return isTemplate() || names(node.id()) ? Optional.of(at(node)) : Optional.empty();
    }

    /** Returns a holder on one node. The name is taken as it is, whatever characters it has. */
    public static Holder on(String node, Kind kind, String argument) {
        return of(new Parts(kind, List.of(new NodePattern(node)), argument, ""));
    }

    public static Holder agent(String node, AgentSlot slot) {
        return on(node, Kind.AGENT, slot.word());
    }

    public static Holder services(String node) {
        return on(node, Kind.SERVICES, "");
    }

    /** Returns the agent's own arguments, which only a person can change. */
    public static Holder commandLineOf(String node) {
        return manual("the command line of consul on " + node);
    }

    /** Returns what stands for the processes on a node that have the token and belong to no service. */
    public static Holder restartByHand(String node) {
        return manual(BY_HAND + node);
    }

    /** Returns a step that a person takes once in a delivery, and that is not remembered as a holder. */
    public static Holder once(String step) {
        return manual(ONCE + step);
    }

    public final boolean isOnce() {
        return this instanceof ManualHolder && argument().startsWith(ONCE);
    }

    public final boolean isRestartByHand() {
        return this instanceof ManualHolder && argument().startsWith(BY_HAND);
    }

    /** Returns the usual way to make consul-esm read its token again. */
    public static Holder restartOfEsm(String node) {
        return restart(node, Esm.SERVICE);
    }

    public static Holder restart(String node, String unit) {
        return on(node, Kind.RESTART, unit);
    }

    /** Returns a place that only a person can reach. */
    public static Holder manual(String label) {
        return of(new Parts(Kind.MANUAL, List.of(), label, ""));
    }

    /** Returns this holder's part on one of its nodes. Throws if the node's name cannot be filled in. */
    public Holder at(Node node) {
        return on(node.name(), kind(), NodeTemplate.fill(argument(), node.member()));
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
        return nodes().stream().anyMatch(pattern -> pattern.matches(node));
    }

    /** Returns the first few, for a message. */
    public static String few(Collection<Holder> holders) {
        return PlainText.few(holders, Holder::toString);
    }

    public final boolean isSlot(AgentSlot slot) {
        return this instanceof AgentHolder agent && agent.slot() == slot;
    }

    /** Returns the text that follows the at sign, if any. */
    String where() {
        return nodes().stream().map(NodePattern::text).collect(joining(","));
    }

    @Override
    public String toString() {
        boolean implied = argument().isEmpty() || isSlot(AgentSlot.AGENT);
        return kind().word() + (where().isEmpty() ? "" : "@" + where()) + (implied ? "" : ":" + argument());
    }

    @Override
    public final boolean equals(@Nullable Object other) {
        return other instanceof Holder holder && parts.equals(holder.parts);
    }

    @Override
    public final int hashCode() {
        return parts.hashCode();
    }

    private static String forms() {
        List<String> forms =
                Kind.offered().stream().map(kind -> kind.word() + kind.syntax).toList();
        return "write " + String.join(", ", forms.subList(0, forms.size() - 1)) + " or " + forms.get(forms.size() - 1);
    }
}
