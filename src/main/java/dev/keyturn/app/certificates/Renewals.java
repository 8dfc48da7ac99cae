package dev.keyturn.app.certificates;

import dev.keyturn.app.clusters.ClusterNodesConnector;
import dev.keyturn.app.wiring.Wiring;
import dev.keyturn.base.BadInputException;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.file.OutputFolder;
import dev.keyturn.cert.journal.CertPlan;
import dev.keyturn.cert.journal.CertRequest;
import dev.keyturn.cert.journal.CertRotation;
import dev.keyturn.cert.journal.CertRotations;
import dev.keyturn.cert.nodes.ClusterNodes;
import dev.keyturn.cert.nodes.ConsulNodes;
import dev.keyturn.cert.renewal.OldKeys;
import dev.keyturn.cert.renewal.PlanDraft;
import dev.keyturn.cert.renewal.RenewalPlanner;
import dev.keyturn.cert.rollover.CaRenewal;
import dev.keyturn.cert.rollover.CertProcedure;
import dev.keyturn.cert.rollover.ClientFiles;
import dev.keyturn.cert.rollover.ConnectRotation;
import dev.keyturn.cert.rollover.RolloverPlanner;
import dev.keyturn.cert.rollover.StolenKeyPlanner;
import dev.keyturn.cluster.live.KnownNodes;
import dev.keyturn.cluster.saved.ClusterDirectory;
import dev.keyturn.pki.file.CertificateFile;
import dev.keyturn.procedure.Procedures;
import dev.keyturn.store.Preferences;
import dev.keyturn.token.search.TokenMaps;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** What renewals and rollovers offer besides what every procedure has: their plans, and the files for outside clients. */
public final class Renewals {
    private final Wiring wiring;
    private final Preferences preferences;
    private final ClusterNodesConnector fleets;

    private final CertProcedure procedure;

    public Renewals(Wiring wiring, Preferences preferences, Procedures procedures) {
        this.wiring = wiring;
        this.preferences = preferences;
        this.fleets = new ClusterNodesConnector(wiring, preferences);

        this.procedure = new CertProcedure(procedures, preferences, new OldKeys(fleets::connect, wiring.clock()));
        procedures.register(procedure);
    }

    public CertRotations records() {
        return new CertRotations(preferences);
    }

    public CertPlan plan(String cluster, CertRequest request) {
        Optional<CertPlan> refused = request.stolen() == null
                ? Optional.empty()
                : StolenKeyPlanner.refuseItsAddress(
                        ClusterDirectory.of(preferences).choose(cluster), KnownNodes.of(preferences, cluster), request);
        if (refused.isPresent()) {
            return refused.get();
        }
        try (ClusterNodes fleet = fleets.connect(cluster)) {
            if (request.kind() == CertRotation.Kind.CONNECT && !(fleet instanceof ConsulNodes)) {
                throw new BadInputException(
                        "Connect is Consul's, and " + cluster + " is CockroachDB", "leave --connect out");
            }
            PlanDraft draft = new PlanDraft(fleet, fleet.census(request.nodes()), request, preferences, wiring.clock());
            return switch (request.kind()) {
                case RENEWAL -> new RenewalPlanner(draft).plan();
                case CA ->
                    request.stolen() == null
                            ? new RolloverPlanner(draft).plan()
                            : new StolenKeyPlanner(
                                            draft,
                                            preferences.read(TokenMaps.FILE).of(cluster))
                                    .plan();
                case CA_RENEWAL -> CaRenewal.plan(draft);
                case CONNECT -> ConnectRotation.plan(draft);
            };
        }
    }

    /** Returns whether that cluster's keys can be anywhere, so that the administrator may have to name their path. */
    public boolean takesKeyPath(String cluster) {
        try (ClusterNodes fleet = fleets.connect(cluster)) {
            return !fleet.hasFixedKeyNames();
        }
    }

    /** Writes a rollover's bundle, and a successor with a new key for each of these certificates.  */
    public List<Path> writeForClients(String id, List<CertificateFile> certificates, OutputFolder folder) {
        return new ClientFiles(records().choose(id), preferences, wiring.clock()).write(certificates, folder);
    }

    /** Deletes from the nodes the keys that no rollback can use any more. Returns the nodes where that failed. */
    public List<NotChecked> deleteOldKeys(String cluster) {
        return procedure.deleteOldKeys(cluster);
    }
}
