package dev.keyturn.cli.token;

import dev.keyturn.app.Workspace;
import dev.keyturn.base.Durations;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.Json;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.common.Subcommand;
import dev.keyturn.token.search.TokenMap;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "scan",
        description =
                "Find the holders of all tokens, and the settings whose secret works no longer. Exits 3 if some place could not be searched.")
public final class TokenScanCommand extends Subcommand {
    @Option(names = "--last", description = "Print the map that is kept, and ask nobody.")
    boolean last;

    @Override
    public int run(CommandContext cli) {
        Workspace workspace = open(cli);
        String cluster = cluster(cli, workspace);
        TokenMap map = last
                ? workspace
                        .tokens()
                        .lastMap(cluster)
                        .orElseThrow(() -> new KeyturnException(
                                ErrorCode.NO_SCAN,
                                "the tokens of " + cluster + " have not been scanned",
                                "run 'keyturn token scan'"))
                : workspace.tokens().scan(cluster);
        Json object = new Json()
                .put("time", map.time())
                .put(
                        "holders",
                        map.entries().stream()
                                .map(each -> new Json()
                                        .put("accessor", each.accessor())
                                        .put("description", map.titleOf(each.accessor()))
                                        .put("holder", each.holder().toString())
                                        .put("basis", each.basis().word())
                                        .put("evidence", each.evidence()))
                                .toList())
                .put(
                        "stale",
                        map.stale().stream()
                                .map(each -> new Json()
                                        .put("holder", each.holder().toString())
                                        .put("evidence", each.evidence()))
                                .toList())
                .errors(map.unchecked());
        cli.answer(json, object, () -> print(cli, map));
        return mentionUnchecked(cli, map.unchecked());
    }

    private void print(CommandContext cli, TokenMap map) {
        Map<String, List<TokenMap.Entry>> byAccessor = map.byAccessor();
        byAccessor.forEach((accessor, entries) -> {
            cli.terminal.print(accessor + "  " + map.titleOf(accessor));
            entries.forEach(each -> cli.terminal.print(
                    "  " + each.holder() + " (" + each.basis().word() + "): " + each.evidence()));
        });
        map.stale().forEach(each -> cli.terminal.print("Stale: " + each.holder() + ": " + each.evidence()));
        cli.terminal.print(map.summary()
                + (last
                        ? " The scan is "
                                + Durations.roughly(Duration.between(
                                        map.time(), cli.wiring.clock().instant())) + " old."
                        : " 'keyturn token audit' says what to do."));
    }
}
