package dev.keyturn.token.delivery;

import dev.keyturn.base.Secret;
import dev.keyturn.consul.acl.TokenWithSecret;
import dev.keyturn.token.journal.DeliveryOutcome;
import dev.keyturn.token.journal.RotationRun;
import java.util.Optional;
import java.util.Set;

/** One place that has a token's secret. Both operations may be repeated safely. */
public sealed interface Place
        permits AgentPlace,
                ContentPlace,
                QueryPlace,
                ServicesPlace,
                CommandPlace,
                HostCommandPlace,
                CredentialPlace,
                ManualPlace,
                RestartPlace {
    /** Looks at the place, and changes nothing. The incoming secret is empty while there is no successor yet. */
    void check(TokenWithSecret outgoing, Secret incoming, PlanFindings findings);

    /** Gives it the incoming secret. If this throws, that counts as a failure after a write. */
    DeliveryOutcome deliver(RotationRun run, boolean touchedBefore);

    /** Returns whether it has that secret now; empty where that cannot be read. Throws if reading fails. */
    default Optional<Boolean> holds(Secret secret) {
        return Optional.empty();
    }

    /** Returns the secrets that it has as Consul's token, whether they work or not. Throws if reading fails. */
    default Set<Secret> tokens() {
        return Set.of();
    }
}
