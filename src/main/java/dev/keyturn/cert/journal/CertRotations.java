package dev.keyturn.cert.journal;

import static java.util.stream.Collectors.toSet;

import dev.keyturn.base.Blocker;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.cert.nodes.CertNode;
import dev.keyturn.cluster.saved.NodeId;
import dev.keyturn.procedure.Journals;
import dev.keyturn.store.Sections;
import dev.keyturn.store.Table;
import dev.keyturn.store.Transaction;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The stored renewals and rollovers, oldest first. */
public record CertRotations(Sections sections) {
    public static final Table<CertRotation> TABLE = new Table<>("certificate-journals", CertRotation.class);

    public List<CertRotation> all() {
        return sections.all(TABLE);
    }

    public CertRotation choose(String typed) {
        return Journals.only(Journals.matching(sections, TABLE, typed), typed);
    }

    public List<CertRotation> unfinished(String cluster) {
        return Journals.unfinished(sections, TABLE).stream()
                .filter(each -> each.cluster().equals(cluster))
                .toList();
    }

    /** Returns the unfinished rollover of the cluster's file CA. */
    public Optional<CertRotation> rollover(String cluster) {
        return unfinished(cluster).stream()
                .filter(each -> each.kind() == CertRotation.Kind.CA)
                .findFirst();
    }

    /** Returns the unfinished ones that must end before this may begin. Nodes may be renewed while a rollover waits for its clients. */
    public List<Blocker> conflicts(String cluster, CertRotation.Kind kind, List<CertNode> sites) {
        return unfinished(cluster).stream()
                .filter(other -> switch (kind) {
                    case CONNECT -> other.kind() == kind;
                    case CA, CA_RENEWAL -> other.kind() != CertRotation.Kind.CONNECT;
                    case RENEWAL ->
                        other.kind() == kind
                                ? shares(other, sites)
                                : other.nodes().stream().anyMatch(NodeProgress::unsettled);
                })
                .map(other -> new Blocker(
                        ErrorCode.ALREADY_ROTATING,
                        "rotation " + other.id() + " (" + other.title() + ") is unfinished",
                        "resume it, roll it back or forget it first"))
                .toList();
    }

    /** Returns a later one whose work a rollback of this one would undo too. */
    public Optional<CertRotation> successorOf(CertRotation rotation) {
        return all().stream()
                .dropWhile(each -> !each.id().equals(rotation.id()))
                .skip(1)
                .filter(each -> each.cluster().equals(rotation.cluster()) && !(each.finished() && each.reverse()))
                .filter(each -> each.kind().changesCaFiles()
                        || (each.kind() == CertRotation.Kind.RENEWAL
                                && (rotation.kind() == CertRotation.Kind.RENEWAL
                                        ? shares(each, rotation.sites())
                                        : !each.finished())))
                .findFirst();
    }

    /** Returns the cluster's rollovers for a stolen key. */
    public List<CertRotation> thefts(String cluster) {
        return all().stream()
                .filter(each -> each.cluster().equals(cluster) && each.request().stolen() != null)
                .toList();
    }
    /** A certificate may be handed out while a driver has the journal, which then lacks that mark. */
    public static void save(Transaction draft, CertRotation rotation) {
        boolean handedOut = draft.find(TABLE, rotation.id())
                .filter(stored -> stored.has(CertRotation.Mark.HANDED_OUT))
                .isPresent();
        Journals.save(draft, TABLE, handedOut ? rotation.marked(CertRotation.Mark.HANDED_OUT) : rotation);
    }

    /** Records that a certificate of this CA was handed out, since a rollback must then wait for whoever has it. */
    public static void noteHandedOut(Transaction draft, String authority) {
        for (CertRotation each : draft.all(TABLE)) {
            if (each.kind() == CertRotation.Kind.CA && each.cas().next().equals(authority)) {
                save(draft, each.marked(CertRotation.Mark.HANDED_OUT));
            }
        }
    }

    public static void removeCluster(Transaction draft, String cluster) {
        draft.all(TABLE).stream()
                .filter(each -> each.cluster().equals(cluster))
                .forEach(each -> Journals.remove(draft, TABLE, each.id()));
    }

    private static boolean shares(CertRotation other, List<CertNode> sites) {
        Set<NodeId> ids = sites.stream().map(CertNode::id).collect(toSet());
        return other.sites().stream().map(CertNode::id).anyMatch(ids::contains);
    }
}
