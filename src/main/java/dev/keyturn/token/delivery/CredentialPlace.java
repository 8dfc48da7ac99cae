package dev.keyturn.token.delivery;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Result;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.saved.ConsulSection;
import dev.keyturn.consul.acl.TokenWithSecret;
import dev.keyturn.token.journal.DeliveryOutcome;
import dev.keyturn.token.journal.Purpose;
import dev.keyturn.token.journal.RotationRun;

/** Keyturn's own credential. Consul refuses to let a token delete itself, so Keyturn changes over first. */
public record CredentialPlace() implements Place {
    @Override
    public void check(TokenWithSecret outgoing, Secret incoming, PlanFindings findings) {
        findings.warn(
                "Keyturn signs in with this token and will change to the new token. Any other copy of it needs a holder of its own.");
    }

    @Override
    public DeliveryOutcome deliver(RotationRun run, boolean touchedBefore) {
        if (run.cluster().acl().resolve(run.incoming().secret()).isEmpty()) {
            throw new KeyturnException(
                    ErrorCode.TOKEN_NOT_ACCEPTED,
                    "Consul does not accept " + run.now().incoming().words(),
                    "");
        }
        changeOver(run);
        if (run.cluster().saved().tokenCommand() == null
                && run.cluster().credential().equals(run.incoming().secret())
                && !run.now().reverse()
                && run.now().deliveries().size() == 1) {
            run.warn("Only Keyturn has the new secret. Keep a copy elsewhere: keyturn cluster secret --cluster "
                    + PlainText.shellWord(run.now().cluster()) + " --out FILE");
        }
        return run.cluster().acl().self().accessor().equals(run.incoming().accessor())
                ? DeliveryOutcome.of(
                        Result.PROVEN,
                        "Keyturn signed in with " + run.now().incoming().words())
                : DeliveryOutcome.of(Result.DELIVERED, "saved for every cluster entry that had the other token");
    }

    /** Throws if Keyturn has the outgoing token and there is no other to take its place. */
    public static void changeOver(RotationRun run) {
        if (run.now().terms().purpose() != Purpose.ROTATION) {
            if (run.around.signsInWith(run.outgoing().secret())) {
                throw new KeyturnException(
                        ErrorCode.WOULD_LOCK_OUT,
                        "Keyturn signs in with " + run.now().outgoing().words(),
                        "give it another first, and resume");
            }
            return;
        }
        run.around
                .preferences()
                .update(draft -> draft.change(
                        ConsulSection.SECTION,
                        clusters -> clusters.replacingToken(
                                run.outgoing().secret(), run.incoming().secret())));
        Secret outgoing = run.outgoing().secret();
        if (run.cluster().credential().equals(outgoing) && !run.cluster().renewCredential(outgoing)) {
            throw new KeyturnException(
                    ErrorCode.TOKEN_COMMAND_OUTDATED,
                    "the token command still gives " + run.now().outgoing().words(),
                    "put the other where that command reads, as a store holder does, and resume");
        }
    }
}
