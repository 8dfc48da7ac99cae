package dev.keyturn.token.edit;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.procedure.model.CommandText;
import dev.keyturn.token.holder.Holder;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What the administrator wants to change about a token. A null leaves that part as it is.
 *
 * @param removedGrants by the labels under which they are listed. Only the anonymous token loses grants in this way
 * @param readOnly the anonymous token gets a policy that denies every write
 * @param hiddenKeys those that the anonymous token is no longer to read
 * @param madePrivate the files that other users are no longer to read
 */
public record EditRequest(
        String token,
        @Nullable String description,
        @Nullable String owner,
        List<Holder> added,
        List<Holder> removed,
        List<String> removedGrants,
        List<Holder> madePrivate,
        boolean readOnly,
        List<String> hiddenKeys,
        Set<ErrorCode> accepted) {
    EditRequest accepting(Set<ErrorCode> codes) {
        return new EditRequest(
                token,
                description,
                owner,
                added,
                removed,
                removedGrants,
                madePrivate,
                readOnly,
                hiddenKeys,
                Set.copyOf(codes));
    }

    /** Returns the command that makes this request, for a POSIX shell. */
    public String asCommand(String cluster) {
        return new CommandText("token", "edit", token, "--cluster", cluster)
                .option("--description", description)
                .option("--owner", owner)
                .option("--add-holder", added)
                .option("--remove-holder", removed)
                .option("--remove-grant", removedGrants)
                .option("--make-private", madePrivate)
                .flag("--read-only", readOnly)
                .option("--hide-key", hiddenKeys)
                .accepting(accepted)
                .toString();
    }
}
