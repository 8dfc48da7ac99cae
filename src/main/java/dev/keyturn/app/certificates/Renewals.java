package dev.keyturn.app.certificates;

import dev.keyturn.app.clusters.ClusterNodesConnector;
import dev.keyturn.app.wiring.Wiring;
import dev.keyturn.base.BadInputException;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.OutputFolder;
import dev.keyturn.cert.nodes.ClusterNodes;
import dev.keyturn.cert.nodes.ConsulNodes;
import dev.keyturn.cert.renewal.CertPlan;
import dev.keyturn.cert.renewal.CertRequest;
import dev.keyturn.cert.renewal.CertRotation;
import dev.keyturn.cert.renewal.CertRotations;
import dev.keyturn.cert.renewal.OldKeys;
import dev.keyturn.cert.renewal.PlanDraft;
import dev.keyturn.cert.renewal.Renewal;
import dev.keyturn.cert.rollover.CertProcedure;
import dev.keyturn.cert.rollover.ClientFiles;
import dev.keyturn.cert.rollover.ConnectRotation;
import dev.keyturn.cert.rollover.RolloverPlanner;
import dev.keyturn.pki.file.CertificateFile;
import dev.keyturn.procedure.Procedures;
import dev.keyturn.store.Preferences;
import java.nio.file.Path;
import java.util.List;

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
        try (ClusterNodes fleet = fleets.connect(cluster)) {
            if (request.kind() == CertRotation.Kind.CONNECT && !(fleet instanceof ConsulNodes)) {
                throw new BadInputException(
                        "Connect is Consul's, and " + cluster + " is CockroachDB", "leave --connect out");
            }
            PlanDraft draft = new PlanDraft(fleet, fleet.census(request.nodes()), request, preferences, wiring.clock());
            return switch (request.kind()) {
                case RENEWAL -> Renewal.plan(draft);
                case CA -> new RolloverPlanner(draft).plan();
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
