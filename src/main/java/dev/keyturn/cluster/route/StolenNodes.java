package dev.keyturn.cluster.route;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.cluster.saved.NodeId;
import dev.keyturn.cluster.saved.NodePattern;
import dev.keyturn.store.Sections;
import dev.keyturn.store.Table;
import dev.keyturn.store.Transaction;
import java.util.List;
import java.util.stream.Stream;

/** The nodes of one cluster whose keys were stolen. Keyturn neither logs in to one nor calls it, until another machine has taken its name. */
public record StolenNodes(List<NodePattern> nodes) {
    public static final Table<StolenNodes> TABLE = new Table<>("stolen-nodes", StolenNodes.class);
    public static final StolenNodes NONE = new StolenNodes(List.of());

    public static StolenNodes of(Sections sections, String cluster) {
        return sections.find(TABLE, cluster).orElse(NONE);
    }

    public static void add(Transaction draft, String cluster, NodePattern node) {
        draft.put(
                TABLE,
                cluster,
                new StolenNodes(Stream.concat(of(draft, cluster).nodes.stream(), Stream.of(node))
                        .distinct()
                        .toList()));
    }

    /** Returns whether a node of that name, with or without its datacenter, was among them. */
    public static boolean release(Transaction draft, String cluster, String name) {
        List<NodePattern> before = of(draft, cluster).nodes;
        List<NodePattern> rest = before.stream()
                .filter(each -> !("/" + each.text()).endsWith("/" + name) && !name.endsWith("/" + each.text()))
                .toList();
        if (!rest.equals(before)) {
            draft.put(TABLE, cluster, new StolenNodes(rest));
        }
        return !rest.equals(before);
    }

    public boolean has(NodeId node) {
        return nodes.stream().anyMatch(each -> each.matches(node));
    }

    public void refuse(NodeId node) {
        if (has(node)) {
            throw refusal(node);
        }
    }

    public static KeyturnException refusal(NodeId node) {
        return new KeyturnException(
                ErrorCode.STOLEN_NODE_PRESENT,
                "the key of " + node.name() + " was stolen, so Keyturn keeps away from it",
                "take it out of the cluster or, if a clean machine has its name now, say so: keyturn cluster update --replaced "
                        + PlainText.shellWord(node.name()));
    }
}
