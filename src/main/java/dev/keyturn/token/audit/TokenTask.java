package dev.keyturn.token.audit;

import static java.util.Objects.requireNonNullElse;

import dev.keyturn.consul.acl.Grant;
import dev.keyturn.procedure.model.CommandText;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.holder.ProcessHolder;
import dev.keyturn.token.inventory.GrantNames;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Something to do about a token, as far as it is known before its plan. The command line prints it as a command, and the
 * window opens its wizard with this filled in.
 *
 * @param accessor null where the administrator has yet to say which token
 * @param grants those of a new token, or those to take away
 * @param description that of a new token
 */
public record TokenTask(
        Action action, @Nullable String accessor, List<Holder> holders, List<Grant> grants, String description) {
    /** The kinds of task. */
    public enum Action {
        CREATE,
        ROTATE,
        NARROW,
        DELIVER,
        RETIRE,
        REVOKE,
        EDIT,
        /** A new token takes some of this one's holders over. */
        SPLIT,
        ADD_HOLDER,
        REMOVE_HOLDER,
        REMOVE_GRANT,
        MAKE_PRIVATE,
        READ_ONLY,
        HIDE_KEY
    }

    public static TokenTask of(Action action, @Nullable String accessor, Holder... holders) {
        return new TokenTask(action, accessor, List.of(holders), List.of(), "");
    }

    /** Returns the delivery to a place whose secret works no longer. Only a person can give a process another. */
    public static TokenTask mending(Holder stale, @Nullable String accessor) {
        return of(
                Action.DELIVER,
                accessor,
                stale instanceof ProcessHolder
                        ? Holder.restartByHand(stale.nodes().get(0).text())
                        : stale);
    }

    /** Returns it as a command, with capitals for what the administrator has to fill in. */
    public String asCommand(String cluster) {
        String token = requireNonNullElse(accessor, "TOKEN");
        CommandText command = new CommandText("token")
                .words(
                        switch (action) {
                            case CREATE -> List.of("create", "--description=" + description);
                            case SPLIT -> List.of("create", "--description=" + description, "--replacing", token);
                            case ROTATE -> List.of("rotate", token);
                            case NARROW -> List.of("rotate", token, "--policy", "NAME");
                            case DELIVER -> List.of("deliver", token);
                            case RETIRE -> List.of("retire", token);
                            case REVOKE -> List.of("revoke", token, "--no-successor");
                            case EDIT, ADD_HOLDER, REMOVE_HOLDER, REMOVE_GRANT, MAKE_PRIVATE -> List.of("edit", token);
                            case READ_ONLY -> List.of("edit", token, "--read-only");
                            case HIDE_KEY ->
                                List.of(
                                        "edit",
                                        token,
                                        "--hide-key",
                                        holders.get(0).argument());
                        });
        String holderOption = switch (action) {
            case ADD_HOLDER -> "--add-holder";
            case REMOVE_HOLDER -> "--remove-holder";
            case MAKE_PRIVATE -> "--make-private";

            default -> "--to";
        };
        command.option("--cluster", cluster).option(holderOption, action == Action.HIDE_KEY ? null : holders);
        return (action == Action.REMOVE_GRANT
                        ? command.option(
                                "--remove-grant",
                                grants.stream().map(Grant::label).toList())
                        : command.words(GrantNames.of(grants).asOptions()))
                .toString();
    }
}
