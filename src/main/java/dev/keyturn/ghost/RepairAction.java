package dev.keyturn.ghost;

import java.util.List;

/** Carries out one kind of repair for one registration. Constructing one reads, and refuses what cannot be done. Each may be repeated. */
sealed interface RepairAction permits QuarantineRepair, ReleaseRepair, RemovalRepair, ReregisterRepair {
    List<String> steps();

    List<String> warnings();

    /** Returns once the catalog shows the result, and says what it shows. */
    String carryOut();
}
