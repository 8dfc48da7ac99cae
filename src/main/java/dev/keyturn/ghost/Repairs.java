package dev.keyturn.ghost;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.pki.file.Certificates;
import dev.keyturn.procedure.Procedure;
import dev.keyturn.procedure.ShortProcedure;
import dev.keyturn.store.Preferences;
import dev.keyturn.store.Transaction;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.inventory.TokenList;
import dev.keyturn.token.inventory.TokenNotes;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;

/** Previews repairs, and carries them out with a record before and after. The patience is for an agent to sync. */
public record Repairs(ConsulCluster cluster, Preferences preferences, Clock clock, Duration patience) {

    public Repair preview(Repair.Request typed) {
        Repair.Request request = typed;
        if (typed.token() != null) {
            TokenList tokens = TokenList.read(cluster, TokenNotes.read(preferences));
            String accessor = tokens.choose(typed.token()).accessor();
            request = new Repair.Request(typed.node(), typed.id(), typed.action(), accessor);
        }
        RepairAction remedy = remedy(request);
        List<String> covers = remedy.sides.stream().map(CatalogComparison::id).toList();
        return new Repair(cluster.name(), request, covers, remedy.steps(), remedy.warnings());
    }

    /** Looks again first, and refuses if the steps are no longer those of the preview. Returns what the catalog shows afterwards. */
    public String carryOut(Repair previewed) {
        Repair.Request request = previewed.request();
        RepairAction remedy = remedy(request);
        // An agent's sync may undo a part of a quarantine at any moment, which leaves a release less to do.
        boolean sameSteps = request.action() == Repair.Action.RELEASE
                ? previewed.steps().containsAll(remedy.steps())
                : remedy.steps().equals(previewed.steps());
        if (!sameSteps || !previewed.warnings().containsAll(remedy.warnings())) {
            throw new KeyturnException(
                    ErrorCode.PREVIEW_OUTDATED,
                    request.id() + " on " + remedy.node + " has changed since the preview, so nothing was done",
                    "preview the repair again");
        }
        String what = request.action().word() + " " + request.id() + " on " + remedy.node
                + (request.token() == null ? "" : " with token " + request.token());
        String subject = List.of(cluster.name(), remedy.node, request.id()).toString();
        Procedure.SharedLock lock = new Procedure.SharedLock(
                "repair-" + Certificates.sha256(subject.getBytes(UTF_8)).substring(0, 16),
                "another Keyturn is repairing " + request.id() + " on " + remedy.node);
        Supplier<String> work = () -> {
            try (remedy) {
                return remedy.carryOut();
            }
        };
        return new ShortProcedure(preferences, clock, cluster.name(), lock, Duration.ZERO)
                .run("repair", what, work, draft -> remember(draft, previewed, remedy.node));
    }

    private void remember(Transaction draft, Repair done, String node) {
        if (done.request().action().mends()) {
            draft.change(GhostCounts.SECTION, counts -> counts.repaired(cluster.name(), node, done.covers()));
        }
        String accessor = done.request().token();
        if (accessor != null) {
            List<Holder> added = List.of(Holder.services(node));
            TokenNotes.change(draft, cluster.name(), accessor, note -> note.changing(added, List.of()));
        }
    }

    private RepairAction remedy(Repair.Request request) {
        return switch (request.action()) {
            case QUARANTINE -> new QuarantineRepair(cluster, request, patience);
            case RELEASE -> new ReleaseRepair(cluster, request, patience);
            case REMOVE -> new RemovalRepair(cluster, request, patience);
            case REREGISTER -> new ReregisterRepair(cluster, request, patience);
        };
    }
}
