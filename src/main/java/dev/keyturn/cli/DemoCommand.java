package dev.keyturn.cli;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.Secret;
import dev.keyturn.engine.Resumption;
import dev.keyturn.hosts.Hosts;
import dev.keyturn.inventory.Target;
import dev.keyturn.pki.Contents;
import dev.keyturn.practice.Demo;
import dev.keyturn.rotation.Pace;
import dev.keyturn.rotation.RotationPlan;
import dev.keyturn.rotation.RotationRequest;
import dev.keyturn.tokens.HolderSearch;
import dev.keyturn.tokens.ListedToken;
import dev.keyturn.workspace.LogFile;
import dev.keyturn.workspace.Wiring;
import dev.keyturn.workspace.Workspace;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.logging.LogManager;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "demo", description = "Try Keyturn on a simulated cluster. Your own preferences are not touched.")
final class DemoCommand extends Subcommand {
    private static final Secret PASSPHRASE = Secret.of("demo");
    private static final Pace BRISK = new Pace(
            Duration.ofSeconds(1),
            Duration.ofSeconds(2),
            Pace.STANDARD.proof(),
            Pace.STANDARD.patience(),
            Pace.STANDARD.command());

    @Option(names = "--no-window", description = "Run one rotation in the terminal.")
    boolean noWindow;

    @Override
    int run(Cli cli) {
        try (Demo demo = new Demo()) {
            Wiring real = wiring(cli);
            LogFile.install(demo.state());
            Workspace workspace = Workspace.open(
                    new Wiring(
                            Map.of(
                                    "CONSUL_HTTP_TOKEN_FILE",
                                    demo.tokenFile().toString(),
                                    Hosts.SEARCH_ROOT,
                                    demo.tokenFile().resolveSibling("root").toString()),
                            demo.state(),
                            real.clock(),
                            real.ticker(),
                            real.timeout(),
                            BRISK,
                            real.work(),
                            real.writes()),
                    PASSPHRASE);
            workspace.clusters().add(demo.saved(), false);
            workspace.expiries().watch(List.of(new Target.Place(demo.certificateFile())), List.of());
            workspace.expiries().trust(List.of(demo.outsideRoot()));
            Contents authority = demo.authority();
            workspace.signers().importWithKey(Demo.CLUSTER, authority, authority);
            Cancellation stop = cli.interruption.arm();
            if (!noWindow) {
                if (cli.window.openDemo(workspace, PASSPHRASE, stop)) {
                    return Cli.DONE;
                }
                cli.terminal.tell("No window can be opened here, so the demo runs in the terminal.");
            }
            return rotateOne(cli, workspace, stop);
        } finally {
            LogManager.getLogManager().reset();
        }
    }

    private int rotateOne(Cli cli, Workspace workspace, Cancellation stop) {
        Consumer<String> line = json ? cli.terminal::tell : cli.terminal::print;
        line.accept("This cluster is simulated: four agents inside this process, over real TLS on loopback.");
        ListedToken token = workspace.tokens().list(Demo.CLUSTER).choose(Demo.SHARED_AGENT_TOKEN);
        List<HolderSearch.Suggestion> suggestions =
                workspace.tokens().holders(Demo.CLUSTER, token).suggestions();
        line.accept("Suggested holders:");
        suggestions.forEach(each -> line.accept("  " + each.holder() + ": " + each.evidence()));
        RotationPlan plan = workspace
                .tokens()
                .plan(
                        Demo.CLUSTER,
                        RotationRequest.of(
                                token.accessor(),
                                suggestions.stream()
                                        .map(HolderSearch.Suggestion::holder)
                                        .toList(),
                                null));
        PlanOutput.describe(plan, line);
        return RotationOutput.conclude(
                cli, json, workspace.procedures().start(plan, Resumption.AS_IT_IS, new Progress(cli.terminal), stop));
    }
}
