package dev.keyturn.token.edit;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.PlainText;
import dev.keyturn.token.holder.Holder;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the administrator wants to change about a token. A null leaves that part as it is.
 *
 * @param removedGrants by the labels under which they are listed. Only the anonymous token loses grants in this way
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
        Set<ErrorCode> accepted) {
    EditRequest accepting(Set<ErrorCode> codes) {
        return new EditRequest(
                token, description, owner, added, removed, removedGrants, madePrivate, Set.copyOf(codes));
    }

    /** Returns the command that makes this request, for a POSIX shell. */
    public String asCommand(String cluster) {
        List<String> words = new ArrayList<>(List.of("keyturn", "token", "edit", token, "--cluster", cluster));
        BiConsumer<String, Stream<?>> option =
                (name, values) -> values.forEach(value -> words.addAll(List.of(name, value.toString())));
        option.accept("--description", Stream.ofNullable(description));
        option.accept("--owner", Stream.ofNullable(owner));
        option.accept("--add-holder", added.stream());
        option.accept("--remove-holder", removed.stream());
        option.accept("--remove-grant", removedGrants.stream());
        option.accept("--make-private", madePrivate.stream());
        option.accept("--accept", accepted.stream().sorted());
        return PlainText.shellLine(words);
    }
}
