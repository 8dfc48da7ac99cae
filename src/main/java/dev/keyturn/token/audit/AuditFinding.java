package dev.keyturn.token.audit;

import dev.keyturn.base.Worded;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.inventory.ListedToken;
import org.jspecify.annotations.Nullable;

/**
 * One thing that a security review would say.
 *
 * @param token null where it is not known which token is concerned
 * @param advice what to do, in words
 * @param task the way to do it
 * @param place the holder that the message names, if it names one
 */
public record AuditFinding(
        @Nullable ListedToken token,
        Code code,
        Severity severity,
        String message,
        String advice,
        TokenTask task,
        @Nullable Holder place) {
    /** The words are a promise to scripts. */
    public enum Code implements Worded {
        ANONYMOUS_CAN_WRITE,
        READABLE_BY_OTHERS,
        STALE_HOLDER,
        MANAGEMENT,
        OVERDUE,
        WIDELY_SHARED,
        NO_HOLDER_FOUND,
        NO_GRANTS
    }

    /** The worst comes first. */
    public enum Severity implements Worded {
        CRITICAL,
        WARNING,
        INFO
    }

    /** Returns the command that mends it. */
    public String remedy(String cluster) {
        return task.asCommand(cluster);
    }
}
