package dev.keyturn.ghost;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.cluster.live.TemporaryToken;
import dev.keyturn.consul.acl.TokenWithSecret;
import dev.keyturn.pki.file.Certificates;
import dev.keyturn.procedure.Procedure;
import dev.keyturn.procedure.ShortProcedure;
import dev.keyturn.store.Preferences;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.inventory.TokenList;
import dev.keyturn.token.inventory.TokenNotes;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** Previews repairs, and carries them out with a record before and after. */
public final class Repairs {
    private final ConsulCluster cluster;
    private final Preferences preferences;
    private final Clock clock;
    private final Duration patience;

    /** The patience is for an agent to sync. */
    public Repairs(ConsulCluster cluster, Preferences preferences, Clock clock, Duration patience) {
        this.cluster = cluster;
        this.preferences = preferences;
        this.clock = clock;
        this.patience = patience;
    }

    public Repair preview(Repair.Request typed) {
        Repair.Request request = typed.token() == null
                ? typed
                : new Repair.Request(
                        typed.node(),
                        typed.id(),
                        typed.action(),
                        TokenList.read(cluster, preferences.get(TokenNotes.SECTION))
                                .choose(typed.token())
                                .accessor());
        RepairTarget patient = RepairTarget.find(cluster, request, patience);
        RepairAction remedy = remedy(patient, request);
        return new Repair(
                cluster.name(),
                request,
                patient.sides().stream().map(CatalogComparison::id).toList(),
                remedy.steps(),
                remedy.warnings());
    }

    /** Looks again first, and refuses if the steps are no longer those of the preview. Returns what the catalog shows afterwards. */
    public String carryOut(Repair previewed) {
        Repair.Request request = previewed.request();
        RepairTarget patient = RepairTarget.find(cluster, request, patience);
        RepairAction remedy = remedy(patient, request);
        // An agent's sync may undo a part of a quarantine at any moment, which leaves a release less to do.
        boolean sameSteps = request.action() == Repair.Action.RELEASE
                ? previewed.steps().containsAll(remedy.steps())
                : remedy.steps().equals(previewed.steps());
        if (!sameSteps || !previewed.warnings().containsAll(remedy.warnings())) {
            throw new KeyturnException(
                    ErrorCode.PREVIEW_OUTDATED,
                    request.id() + " on " + patient.node() + " has changed since the preview, so nothing was done",
                    "preview the repair again");
        }
        String what = request.action().word() + " " + request.id() + " on " + patient.node()
                + (request.token() == null ? "" : " with token " + request.token());
        Procedure.SharedLock lock = new Procedure.SharedLock(
                "repair-"
                        + Certificates.sha256(List.of(cluster.name(), patient.node(), request.id())
                                        .toString()
                                        .getBytes(UTF_8))
                                .substring(0, 16),
                "another Keyturn is repairing " + request.id() + " on " + patient.node());
        return new ShortProcedure(preferences, clock, cluster.name(), lock, Duration.ZERO)
                .run(
                        "repair",
                        what,
                        () -> {
                            try (TemporaryToken loan = patient.loan()) {
                                return remedy.carryOut();
                            }
                        },
                        draft -> {
                            if (request.action() == Repair.Action.REMOVE
                                    || request.action() == Repair.Action.REREGISTER) {
                                draft.change(
                                        GhostCounts.SECTION,
                                        counts -> counts.repaired(cluster.name(), patient.node(), previewed.covers()));
                            }
                            if (request.token() != null) {
                                draft.change(
                                        TokenNotes.SECTION,
                                        notes -> notes.change(
                                                cluster.name(),
                                                requireNonNull(request.token()),
                                                note -> note.withHolders(Stream.concat(
                                                                note.holders().stream(),
                                                                Stream.of(Holder.services(patient.node())))
                                                        .toList())));
                            }
                        });
    }

    private RepairAction remedy(RepairTarget patient, Repair.Request request) {
        return switch (request.action()) {
            case QUARANTINE -> new QuarantineRepair(patient);
            case RELEASE -> new ReleaseRepair(patient);
            case REMOVE -> new RemovalRepair(patient);
            case REREGISTER ->
                new ReregisterRepair(patient, usable(patient.cluster(), requireNonNull(request.token())));
        };
    }

    private static TokenWithSecret usable(ConsulCluster cluster, String accessor) {
        TokenWithSecret token = cluster.acl()
                .token(accessor)
                .orElseThrow(
                        () -> new KeyturnException(ErrorCode.UNKNOWN_TOKEN, "the token has just been deleted", ""));
        if (token.secret().isEmpty()) {
            throw new KeyturnException(
                    ErrorCode.KEYTURN_LACKS_RIGHTS,
                    "Keyturn's token lacks acl:write, so it cannot read that token's secret",
                    "connect with a token whose policy has acl = \"write\"");
        }
        return token;
    }
}
