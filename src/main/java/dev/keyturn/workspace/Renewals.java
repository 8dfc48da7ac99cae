package dev.keyturn.workspace;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.OutputFolder;
import dev.keyturn.base.Unchecked;
import dev.keyturn.engine.Procedures;
import dev.keyturn.pki.Contents;
import dev.keyturn.preferences.Preferences;
import dev.keyturn.renewal.CertPlan;
import dev.keyturn.renewal.CertRequest;
import dev.keyturn.renewal.CertRotations;
import dev.keyturn.renewal.ConsulFleet;
import dev.keyturn.renewal.Fleet;
import dev.keyturn.renewal.OldKeys;
import dev.keyturn.renewal.Renewal;
import dev.keyturn.renewal.Waits;
import dev.keyturn.rollover.CertProcedure;
import dev.keyturn.rollover.ConnectRotation;
import dev.keyturn.rollover.RolloverPlanner;
import java.nio.file.Path;
import java.util.List;

/** What renewals and rollovers offer besides what every procedure has: their plans, and the files for outside clients. */
public final class Renewals {
    private final Wiring wiring;
    private final Preferences preferences;
    private final Fleets fleets;
    private final Waits waits;
    private final CertProcedure procedure;

    Renewals(Wiring wiring, Preferences preferences, Procedures procedures) {
        this.wiring = wiring;
        this.preferences = preferences;
        this.fleets = new Fleets(wiring, preferences);
        this.waits = fleets.waits();
        this.procedure =
                new CertProcedure(procedures, preferences, waits, new OldKeys(fleets::connect, wiring.clock()));
        procedures.register(procedure);
    }

    public CertRotations records() {
        return new CertRotations(preferences);
    }

    public CertPlan plan(String cluster, CertRequest request) {
        try (Fleet fleet = fleets.connect(cluster)) {
            return switch (request.kind()) {
                case RENEWAL -> Renewal.plan(fleet, request, preferences, waits, wiring.clock());
                case CA -> new RolloverPlanner(fleet, request, preferences, waits, wiring.clock()).plan();
                case CONNECT -> {
                    if (!(fleet instanceof ConsulFleet consul)) {
                        throw new BadInputException(
                                "Connect is Consul's, and " + cluster + " is CockroachDB", "leave --connect out");
                    }
                    yield ConnectRotation.plan(consul, request, preferences);
                }
            };
        }
    }

    /** Returns whether that cluster's keys can be anywhere, so that the administrator may have to name their path. */
    public boolean takesKeyPath(String cluster) {
        try (Fleet fleet = fleets.connect(cluster)) {
            return !fleet.hasFixedKeyNames();
        }
    }

    /** Writes a rollover's bundle, and a successor with a new key for each of these certificates. It replaces no other file than a bundle that it wrote. */
    public List<Path> writeForClients(String id, List<Contents> certificates, OutputFolder folder) {
        return new OutsideClients(preferences, wiring.clock()).write(records().choose(id), certificates, folder);
    }

    /** Deletes from the nodes the keys that no rollback can use any more. Returns the nodes where that failed. */
    public List<Unchecked> deleteOldKeys(String cluster) {
        return procedure.deleteOldKeys(cluster);
    }
}
