package dev.keyturn.rotation;

import dev.keyturn.base.Secret;
import dev.keyturn.consul.WholeToken;
import dev.keyturn.procedure.Result;

/** A place that only the administrator can reach. It stays pending until they confirm it. */
record ManualPlace() implements Place {
    /** There is nothing that Keyturn could look at. */
    @Override
    public void check(WholeToken outgoing, Secret incoming, Findings findings) {}

    @Override
    public Outcome deliver(Run run, boolean touchedBefore) {
        return Outcome.of(
                Result.PENDING,
                "waiting for you to place " + run.now().incoming().words() + "'s secret and confirm");
    }
}
