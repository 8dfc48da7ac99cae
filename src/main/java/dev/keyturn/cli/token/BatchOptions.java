package dev.keyturn.cli.token;

import static java.util.Objects.requireNonNullElse;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.PlainText;
import dev.keyturn.cli.common.Terminal;
import dev.keyturn.cluster.saved.NodePattern;
import dev.keyturn.consul.acl.AclToken;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.inventory.AgentTokens;
import dev.keyturn.token.inventory.ListedToken;
import dev.keyturn.token.journal.Grace;
import dev.keyturn.token.journal.Purpose;
import dev.keyturn.token.plan.BatchRequest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** What makes {@code token rotate} a batch, and the batch itself. */
final class BatchOptions {
    @Option(
            names = "--agents",
            paramLabel = "NODES",
            description =
                    "Rotate each of these agents' own token, as one batch. {node} in a holder stands for the agent.")
    List<String> agents = new ArrayList<>();

    @Option(
            names = "--older-than",
            paramLabel = "D",
            description = "Every token of that age whose holders are known; with --agents, only theirs.")
    @Nullable
    Duration olderThan;

    @Option(names = "--own", paramLabel = "NODE=TOKEN", description = "An agent's token, where Keyturn cannot tell.")
    Map<String, String> own = new LinkedHashMap<>();

    @Option(names = "--wave", paramLabel = "N", description = "Tokens in each wave after the canary. Default 25.")
    @Nullable
    Integer wave;

    @Option(
            names = "--skip",
            paramLabel = "N",
            description = "How many dead nodes may be passed over, their tokens untouched. Default 0.")
    @Nullable
    Integer skip;

    boolean isUsed() {
        return !agents.isEmpty() || olderThan != null || !own.isEmpty() || wave != null || skip != null;
    }

    BatchRequest request(
            List<String> tokens,
            @Nullable List<Holder> holders,
            @Nullable Duration trial,
            @Nullable Grace grace,
            Set<ErrorCode> accepted) {
        if (agents.isEmpty() && !own.isEmpty()) {
            throw new BadInputException("--own is for --agents", "name the agents too");
        }
        return new BatchRequest(
                tokens,
                agents.stream()
                        .flatMap(each -> NodePattern.parseList(each).stream())
                        .toList(),
                olderThan,
                Map.copyOf(own),
                holders,
                trial,
                accepted,
                requireNonNullElse(wave, BatchRequest.USUAL_WAVE),
                requireNonNullElse(skip, 0),
                Purpose.ROTATION,
                grace);
    }

    /** Returns whether any was answered, and so the plan has to be made again. */
    boolean ask(Terminal terminal, List<AgentTokens.Found> questions) {
        int before = own.size();
        terminal.prompt().ifPresent(prompt -> questions.forEach(question -> ask(terminal, prompt, question)));
        return own.size() > before;
    }

    private void ask(Terminal terminal, Terminal.Prompt prompt, AgentTokens.Found question) {
        String node = question.node().name();
        List<ListedToken> choices = question.candidates();
        for (int i = 0; i < choices.size(); i++) {
            AclToken choice = choices.get(i).token();
            terminal.tell("  " + (i + 1) + "  " + choice.accessor() + " " + choice.description());
        }
        String asked = PlainText.line("Which token does " + node + " have? [1-" + choices.size() + "] ");
        String answer = requireNonNullElse(prompt.line(asked), "").strip();
        if (answer.matches("[1-9]\\d{0,5}") && Integer.parseInt(answer) <= choices.size()) {
            own.put(node, choices.get(Integer.parseInt(answer) - 1).accessor());
        }
    }
}
