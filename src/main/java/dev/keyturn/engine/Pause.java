package dev.keyturn.engine;
import dev.keyturn.base.Json;

import static java.util.Objects.requireNonNullElse;

import dev.keyturn.tokens.Holder;
import java.util.List;
import java.util.Set;

/**
 * Why a procedure stopped short of its end.
 *
 * @param missed the holders that would mend it, where Keyturn can tell
 */
public record Pause(String code, String message, String hint, List<Holder> missed) {
    public static final String MANUAL = "manual-holder";
    public static final String HOLDER_FAILED = "holder-failed";
    public static final String TRIAL_DAMAGE = "trial-damage";
    public static final String GRANTS_CHANGED = "grants-changed";
    public static final String CONTACT_LOST = "contact-lost";
    public static final String TOKEN_GONE = "token-gone";
    public static final String HOLDER_UNCOVERED = "holder-uncovered";
    public static final String WAVE = "wave-paused";
    public static final String REVOKED = "successor-undelivered";
    public static final String REPLICATION_STOPPED = "replication-stopped";
    public static final String NOT_RESTORED = "token-not-restored";
    public static final String REGISTRATION_UNCOVERED = "registration-uncovered";
    public static final String DATACENTER_UNCHECKED = "datacenter-unchecked";

    public static final String CLIENTS_TRUST = "clients-need-bundle";
public static final String CLIENTS = "outside-clients";
public static final String CLIENTS_BACK = "clients-go-back";
public static final String AWAITING = "awaiting-nodes";
public static final String NEW_NODES = "new-nodes";

/** The pauses that a plan knows as blockers, and that can therefore be accepted at any time. */
    public static final Set<String> ALSO_BLOCKERS =
            Set.of(DATACENTER_UNCHECKED, REGISTRATION_UNCOVERED, HOLDER_UNCOVERED);

    /** The pauses that can be accepted only once they have happened. */
    public static final Set<String> OVERRULABLE = Set.of(TRIAL_DAMAGE, GRANTS_CHANGED);

    /** A stored pause may have no list. */
    public Pause {
        missed = List.copyOf(requireNonNullElse(missed, List.of()));
    }

    public Pause(String code, String message, String hint) { this(code, message, hint, List.of());
    }

    public boolean canBeOverruled() {
        return OVERRULABLE.contains(code) || ALSO_BLOCKERS.contains(code);
    }

    /** Whether it waits for a holder, so that going on as it is would only meet the same again. */
    public boolean needsHolder() {
        return code.equals(TRIAL_DAMAGE) || !missed.isEmpty();
    }

    /** Whether the token that the holders were given is gone, so that only going back helps them. */
    public boolean needsRollback() {
        return code.equals(TOKEN_GONE);
    }

    /** Whether its missed holders were found by a search, and may be dismissed. */
    public boolean takesDismissal() {
        return !missed.isEmpty() && (code.equals(HOLDER_UNCOVERED) || code.equals(REVOKED));
    }

    public Json json() {
return new Json().put("code", code).put("message", message).put("hint", hint).put("missed", missed.stream().map(Holder::toString).toList());
}

public Pause adding(String words) {
        return new Pause(code, message + "; " + words, hint, missed);
    }
}
