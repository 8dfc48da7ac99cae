package dev.keyturn.token.delivery;

import dev.keyturn.base.Result;
import dev.keyturn.base.Secret;
import dev.keyturn.consul.acl.TokenWithSecret;
import dev.keyturn.token.journal.DeliveryOutcome;
import dev.keyturn.token.journal.RotationRun;

/** A place that only the administrator can reach. It stays pending until they confirm it. */
record ManualPlace() implements Place {
    /** There is nothing that Keyturn could look at. */
    @Override
    public void check(TokenWithSecret outgoing, Secret incoming, PlanFindings findings) {}

    @Override
    public DeliveryOutcome deliver(RotationRun run, boolean touchedBefore) {
        return DeliveryOutcome.of(
                Result.PENDING,
                "waiting for you to place " + run.now().incoming().words() + "'s secret and confirm");
    }
}
