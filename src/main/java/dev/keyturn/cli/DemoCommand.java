package dev.keyturn.cli;

import dev.keyturn.app.Workspace;
import dev.keyturn.app.wiring.LogFile;
import dev.keyturn.app.wiring.Wiring;
import dev.keyturn.base.Cancellation;
import dev.keyturn.base.Secret;
import dev.keyturn.cert.inventory.source.ScanTarget;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.common.Subcommand;
import dev.keyturn.cli.procedure.PlanOutput;
import dev.keyturn.cli.procedure.ProcedureOutput;
import dev.keyturn.demo.Demo;
import dev.keyturn.pki.file.CertificateFile;
import dev.keyturn.procedure.model.Resumption;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.inventory.ListedToken;
import dev.keyturn.token.journal.Timeouts;
import dev.keyturn.token.plan.RotationPlan;
import dev.keyturn.token.plan.RotationRequest;
import dev.keyturn.token.search.HolderSearch;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.logging.LogManager;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "demo", description = "Try Keyturn on a simulated cluster. Your own preferences are not touched.")
final class DemoCommand extends Subcommand {
    private static final int APPLICATION_NODES = 24;
    private static final Secret PASSPHRASE = Secret.of("demo");
    private static final Timeouts BRISK = new Timeouts(
            Duration.ofSeconds(1),
            Duration.ofSeconds(2),
            Timeouts.STANDARD.proof(),
            Timeouts.STANDARD.patience(),
            Timeouts.STANDARD.command());

    @Option(names = "--no-window", description = "Run one rotation in the terminal.")
    boolean noWindow;

    @Override
    public int run(CommandContext cli) {
        try (Demo demo = new Demo(noWindow || !Files.isDirectory(Path.of("/proc")) ? 0 : APPLICATION_NODES)) {
            Wiring simulated = wiring(cli).elsewhere(demo.environment(), demo.state(), BRISK);
            LogFile.install(demo.state());

            Workspace workspace = Workspace.open(simulated, PASSPHRASE);
            workspace.clusters().add(demo.saved(), false);
            demo.hostAccess().ifPresent(rule -> {
                workspace.hosts().save(Demo.CLUSTER, rule, null);
                workspace.tokens().scan(Demo.CLUSTER);
            });
            workspace.expiries().watch(List.of(new ScanTarget.Place(demo.certificateFile())), List.of());
            workspace.expiries().trust(List.of(demo.outsideRoot()));
            CertificateFile authority = demo.authority();
            workspace.signers().importWithKey(Demo.CLUSTER, authority, authority);
            Cancellation stop = cli.interruption.arm();
            if (!noWindow) {
                if (cli.window.openDemo(workspace, PASSPHRASE, stop)) {
                    return CommandContext.DONE;
                }
                cli.terminal.tell("No window can be opened here, so the demo runs in the terminal.");
            }
            return rotateOne(cli, workspace);
        } finally {
            LogManager.getLogManager().reset();
        }
    }

    private int rotateOne(CommandContext cli, Workspace workspace) {
        Consumer<String> line = json ? cli.terminal::tell : cli.terminal::print;
        line.accept("This cluster is simulated: its agents run inside this process, over real TLS on loopback.");
        ListedToken token = workspace.tokens().list(Demo.CLUSTER).choose(Demo.SHARED_AGENT_TOKEN);
        List<HolderSearch.Suggestion> suggestions =
                workspace.tokens().holders(Demo.CLUSTER, token).suggestions();
        line.accept("Suggested holders:");
        suggestions.forEach(each -> line.accept("  " + each.holder() + ": " + each.evidence()));
        List<Holder> holders =
                suggestions.stream().map(HolderSearch.Suggestion::holder).toList();
        RotationPlan plan = workspace.tokens().plan(Demo.CLUSTER, RotationRequest.of(token.accessor(), holders, null));
        PlanOutput.describe(plan, line);
        return ProcedureOutput.follow(
                cli, json, (progress, stop) -> workspace.procedures().start(plan, Resumption.AS_IT_IS, progress, stop));
    }
}
