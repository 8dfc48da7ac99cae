package dev.keyturn.cli.token;

import dev.keyturn.app.Workspace;
import dev.keyturn.base.BadInputException;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.procedure.PlanCommand;
import dev.keyturn.procedure.model.Resumption;
import dev.keyturn.token.edit.EditRequest;
import dev.keyturn.token.holder.Holder;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "edit",
        description = "Change a token's description or owner, or the holders that are remembered for it.")
public final class TokenEditCommand extends PlanCommand {
    @Parameters(paramLabel = "TOKEN", description = "An accessor, a unique prefix of one, or a unique description.")
    String token = "";

    @Option(names = "--description", paramLabel = "TEXT", description = "Its description in Consul.")
    @Nullable
    String description;

    @Option(
            names = "--owner",
            paramLabel = "TEXT",
            description = "Who answers for it. Keyturn keeps this, and passes it to each new token. Empty for nobody.")
    @Nullable
    String owner;

    @Option(names = "--add-holder", paramLabel = "HOLDER", description = "Remember this holder. It gets nothing now.")
    List<Holder> added = new ArrayList<>();

    @Option(
            names = "--remove-holder",
            paramLabel = "HOLDER",
            description = "Forget this holder. The secret stays there.")
    List<Holder> removed = new ArrayList<>();

    @Option(
            names = "--make-private",
            paramLabel = "HOLDER",
            description = "Take from other users the right to read this file.")
    List<Holder> madePrivate = new ArrayList<>();

    @Option(
            names = "--remove-grant",
            paramLabel = "GRANT",
            description = "Take this grant, as 'token list' shows it, from the anonymous token.")
    List<String> removedGrants = new ArrayList<>();

    @Option(
            names = "--read-only",
            description = "Keep the anonymous token from writing, where the default policy allows.")
    boolean readOnly;

    @Option(names = "--hide-key", paramLabel = "KEY", description = "Keep the anonymous token from reading this key.")
    List<String> hiddenKeys = new ArrayList<>();

    @Override
    public int run(CommandContext cli) {
        if (description == null
                && owner == null
                && !readOnly
                && Stream.of(added, removed, madePrivate, removedGrants, hiddenKeys)
                        .allMatch(List::isEmpty)) {
            throw new BadInputException(
                    "nothing was asked for", "give --description, --owner, --add-holder or --remove-holder");
        }
        EditRequest request = new EditRequest(
                token,
                description,
                owner,
                added,
                removed,
                removedGrants,
                madePrivate,
                readOnly,
                hiddenKeys,
                Set.copyOf(accepted));
        Workspace workspace = open(cli);
        return carryOut(
                cli,
                workspace,
                workspace.tokens().plan(cluster(cli, workspace), request),
                "Edit it?",
                Resumption.AS_IT_IS);
    }
}
