package dev.keyturn.token.plan;

import dev.keyturn.procedure.Plan;
import dev.keyturn.token.journal.Rotation;
import java.time.Instant;

/** The plan of any procedure whose journal is a {@link Rotation}. */
public sealed interface TokenPlan extends Plan permits RotationPlan, HandoverPlan {
    /** Returns its first journal. */
    Rotation begin(String id, Instant now);
}
