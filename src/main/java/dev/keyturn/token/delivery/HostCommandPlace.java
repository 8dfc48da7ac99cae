package dev.keyturn.token.delivery;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Secret;
import dev.keyturn.consul.acl.TokenWithSecret;
import dev.keyturn.host.Host;
import dev.keyturn.token.journal.Delivery;
import dev.keyturn.token.journal.DeliveryOutcome;
import dev.keyturn.token.journal.RotationRun;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** A shell command on a node, which gets the secret on standard input. */
record HostCommandPlace(NodeTarget target, Delivery delivery) implements Place {
    /** A command cannot be tried without running it, so only the way to its host is. */
    @Override
    public void check(TokenWithSecret outgoing, Secret incoming, PlanFindings findings) {
        try {
            target.host().user();
        } catch (KeyturnException e) {
            findings.blockOnHost(target.name(), e);
        }
    }

    @Override
    public DeliveryOutcome deliver(RotationRun run, boolean touchedBefore) {
        Host host;
        ServiceRecovery recovery;
        try {
            host = target.host();
            host.user();
            recovery = ServiceRecovery.onNode(run, delivery, target, Set.of());
        } catch (KeyturnException e) {
            return DeliveryOutcome.failed(e, DeliveryOutcome.Effect.NOTHING_WRITTEN);
        }
        Map<String, String> variables = new TreeMap<>(CommandPlace.variables(run));
        variables.put("KEYTURN_NODE", target.id().name());
        // A request to stop waits for the command: cut off between stopping and starting a service, it would leave that
        // down.
        return CommandPlace.conclude(
                run,
                host.run(
                        delivery.holder().argument(),
                        variables,
                        run.incoming().secret(),
                        run.pace().command(),
                        Cancellation.never()),
                recovery);
    }
}
