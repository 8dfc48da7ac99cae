package dev.keyturn.token.delivery;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Result;
import dev.keyturn.base.Secret;
import dev.keyturn.token.holder.SecretContent;
import dev.keyturn.token.journal.DeliveryOutcome;
import dev.keyturn.token.journal.RotationRun;
import java.util.Optional;
import java.util.function.Function;

/** A file, a KV value or a store's entry: content in which the secret stands among other things. */
abstract sealed class ContentPlace implements Place permits FilePlace, HostFilePlace, KvPlace, StorePlace {
    private static final int TRIES = 8;

    private final String name;
    private final ErrorCode missing;
    private final ErrorCode lacksSecret;

    ContentPlace(String name, ErrorCode missing, ErrorCode lacksSecret) {
        this.name = name;
        this.missing = missing;
        this.lacksSecret = lacksSecret;
    }

    /** Returns empty if it does not exist. */
    abstract Optional<byte[]> read();

    /** Stores what the change makes of the present content, if anything. False if somebody else wrote in between. */
    abstract boolean update(Function<Optional<byte[]>, Optional<byte[]>> change);

    final void checkContent(Optional<byte[]> content, Secret outgoing, Secret incoming, PlanFindings findings) {
        if (content.isEmpty()) {
            findings.block(missing, name + " does not exist", "check its name");
        } else if (!new SecretContent(content.get()).holds(outgoing)
                && !new SecretContent(content.get()).holds(incoming)) {
            boolean mentions = new SecretContent(content.get()).mentions(outgoing);
            findings.block(
                    lacksSecret,
                    name
                            + (mentions
                                    ? " has the letters of this token's secret, but not as the value of a token setting"
                                    : " does not contain this token's secret"),
                    mentions
                            ? "if they are the token, change it through a run or manual holder"
                            : "check its name, or leave it out");
        }
    }

    @Override
    public final DeliveryOutcome deliver(RotationRun run, boolean touchedBefore) {
        try {
            return replace(run);
        } catch (KeyturnException e) {
            return DeliveryOutcome.failed(
                    e,
                    mayHold(run.incoming().secret())
                            ? DeliveryOutcome.Effect.WRITTEN
                            : DeliveryOutcome.Effect.NOTHING_WRITTEN);
        }
    }

    @Override
    public final Optional<Boolean> holds(Secret secret) {
        return Optional.of(read().filter(content -> new SecretContent(content).holds(secret))
                .isPresent());
    }

    private boolean mayHold(Secret secret) {
        try {
            return holds(secret).orElseThrow();
        } catch (KeyturnException e) {
            return true;
        }
    }

    private DeliveryOutcome replace(RotationRun run) {
        Secret from = run.outgoing().secret();
        Secret to = run.incoming().secret();
        boolean mayCreate = run.now().terms().accepted().contains(missing);
        for (int attempt = 0; attempt < TRIES; attempt++) {
            if (update(content -> replaced(content, from, to, mayCreate))
                    && read().map(SecretContent::new)
                            .filter(content -> content.holds(to) && !content.holds(from))
                            .isPresent()) {
                return DeliveryOutcome.of(Result.DELIVERED, "written and read back; its use is unknown");
            }
        }
        throw new KeyturnException(
                ErrorCode.OVERWRITTEN,
                "something else keeps writing " + name,
                "stop it, or change the secret at its source");
    }

    private Optional<byte[]> replaced(Optional<byte[]> present, Secret from, Secret to, boolean mayCreate) {
        if (present.isEmpty()) {
            if (!mayCreate) {
                throw new KeyturnException(missing, name + " does not exist", "put it back, or confirm this holder");
            }
            return Optional.of(to.utf8());
        }
        SecretContent content = new SecretContent(present.get());
        if (!content.holds(from) && !content.holds(to)) {
            throw new KeyturnException(
                    lacksSecret,
                    name + " contains neither token's secret",
                    "put one of them there, or confirm this holder");
        }
        return content.holds(from) ? Optional.of(content.replacing(from, to)) : Optional.empty();
    }
}
