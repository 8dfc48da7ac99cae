package dev.keyturn.token.delivery;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Result;
import dev.keyturn.base.Secret;
import dev.keyturn.token.holder.SecretContent;
import dev.keyturn.token.journal.DeliveryOutcome;
import dev.keyturn.token.journal.RotationRun;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** A file, a KV value or a store's entry: content in which the secret stands among other things. */
abstract sealed class ContentPlace implements Place permits ConfigPlace, FilePlace, KvPlace, StorePlace {
    private static final int TRIES = 8;

    final String name;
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
        if (outgoing.isEmpty()) {
            SecretContent present = new SecretContent(content.orElse(new byte[0]));
            if (!present.holds(incoming) && present.filling(incoming).isEmpty()) {
                findings.block(
                        lacksSecret,
                        name
                                + " has no place for the token: no one token setting that is empty, and none whose secret works no longer",
                        "write the setting with an empty value, or name the token that it has now (--replacing TOKEN)");
            }
            if (content.isEmpty()
                    && name.matches(
                            ".*(/etc/(default|sysconfig)/.*|\\.(hcl|json|ya?ml|toml|conf|ini|env|service)\\b.*)")) {
                findings.block(
                        missing,
                        name + " does not exist, and by its name it is meant to have settings and not the secret alone",
                        "check its name, or write it with an empty token setting");
            } else if (content.isEmpty()) {
                findings.warn(name + " does not exist, and is created with the secret alone.");
            }
        } else if (content.isEmpty()) {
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

    @Override
    public final Set<Secret> tokens() {
        return read().map(content -> new SecretContent(content).tokens()).orElse(Set.of());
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
        boolean mayCreate = from.isEmpty() || run.now().terms().accepted().contains(missing);
        for (int attempt = 0; attempt < TRIES; attempt++) {
            if (update(content -> replaced(content, from, to, mayCreate)) && hasOnly(to, from)) {
                return DeliveryOutcome.of(
                        Result.DELIVERED,
                        to.isEmpty() ? "the secret has been taken out" : "written and read back; its use is unknown");
            }
        }
        throw new KeyturnException(
                ErrorCode.OVERWRITTEN,
                "something else keeps writing " + name,
                "stop it, or change the secret at its source");
    }

    private boolean hasOnly(Secret wanted, Secret unwanted) {
        SecretContent content = new SecretContent(read().orElse(new byte[0]));
        return (wanted.isEmpty() || content.holds(wanted)) && !content.holds(unwanted);
    }

    /** An empty secret stands for a setting with no value, which a token can be put into and taken out of. */
    private Optional<byte[]> replaced(Optional<byte[]> present, Secret from, Secret to, boolean mayCreate) {
        if (present.isEmpty() && !mayCreate && !to.isEmpty()) {
            throw new KeyturnException(missing, name + " does not exist", "put it back, or confirm this holder");
        }
        SecretContent content = new SecretContent(present.orElse(new byte[0]));
        if (content.holds(from)) {
            return Optional.of(content.replacing(from, to));
        }
        if (to.isEmpty() || content.holds(to)) {
            return Optional.empty();
        }
        return Optional.of(Optional.of(content)
                .filter(blank -> present.isEmpty() || from.isEmpty())
                .flatMap(blank -> blank.filling(to))
                .orElseThrow(() -> new KeyturnException(
                        lacksSecret,
                        name + " contains neither token's secret",
                        "put one of them there, or confirm this holder")));
    }
}
