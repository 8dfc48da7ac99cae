package dev.keyturn.cli.token;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.keyturn.app.Workspace;
import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Blocker;
import dev.keyturn.base.Cancellation;
import dev.keyturn.base.Durations;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.Json;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Secret;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.common.Subcommand;
import dev.keyturn.cli.common.TextTable;
import dev.keyturn.cli.procedure.PlanOutput;
import dev.keyturn.cli.procedure.ProcedureOutput;
import dev.keyturn.cli.procedure.ProgressPrinter;
import dev.keyturn.consul.acl.Grant;
import dev.keyturn.consul.client.TokenText;
import dev.keyturn.ghost.Ghost;
import dev.keyturn.ghost.GhostReport;
import dev.keyturn.ghost.GhostScan;
import dev.keyturn.procedure.model.ProgressListener;
import dev.keyturn.procedure.model.Resumption;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.inventory.TokenList;
import dev.keyturn.token.inventory.TokenMark;
import dev.keyturn.token.journal.Rotation;
import dev.keyturn.token.plan.ResumePlan;
import dev.keyturn.token.rotation.Leak;
import dev.keyturn.token.rotation.Revocations;
import dev.keyturn.token.rotation.RotationStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "revoke",
        description =
                "Kill a leaked token at once and for good. Then offer a new token for its holders, and look for what the leak left behind.")
public final class TokenRevoke extends Subcommand {
    @Parameters(
            paramLabel = "TOKEN",
            arity = "0..1",
            description = "An accessor, a unique prefix of one, or a unique description.")
    @Nullable
    String token;

    @Option(names = "--secret-file", paramLabel = "F", description = "Holds the leaked secret itself.")
    @Nullable
    String secretFile;

    @Option(
            names = "--to",
            paramLabel = "HOLDER",
            description = "A holder for the new token, besides the remembered ones and the agents' own.")
    List<Holder> holders = new ArrayList<>();

    @Option(
            names = "--accept",
            paramLabel = "BLOCKER_CODE",
            split = ",",
            description = "Serve a holder that you named despite this blocker.")
    List<ErrorCode> accepted = new ArrayList<>();

    @Option(
            names = "--no-successor",
            description = "Make none now, as --yes otherwise would. 'rotation resume' does it later.")
    boolean noSuccessor;

    @Option(
            names = "--since",
            paramLabel = "TIME|D",
            description = "If it could write ACLs, list the tokens created since then. Default: since it was.")
    @Nullable
    String since;

    @Option(names = "--settle", paramLabel = "D", description = "For the ghost scan. Default 2m.")
    Duration settle = GhostScan.SETTLE;

    private final List<NotChecked> unchecked = new ArrayList<>();
    private final List<Blocker> blockers = new ArrayList<>();

    @Override
    public int run(CommandContext cli) {
        if ((token == null) == (secretFile == null)) {
            throw new BadInputException("name the token in one way", "either TOKEN or --secret-file F");
        }
        Instant given = since == null
                ? null
                : Durations.parseTimeOrAge(since, cli.wiring.clock().instant());
        Secret secret = secretFile == null ? null : cli.terminal.parse(secretFile, TokenText::parse);
        Workspace workspace = open(cli);
        String cluster = cluster(cli, workspace);
        Revocations leaks = workspace.rotations().leaks();
        Leak leak = secret == null ? leaks.find(cluster, requireNonNull(token)) : find(cli, leaks, cluster, secret);
        leak.warnings().forEach(cli.terminal::warn);
        confirm(
                cli,
                "Revoke '" + leak.title() + "', " + leak.token().accessor()
                        + ", for good? Whatever has it stops working.");
        Cancellation stop = cli.interruption.arm();
        Rotation record = leaks.revoke(leak, ProgressListener.NONE);
        cli.terminal.tell("Revoked " + leak.token().accessor()
                + ". Agents may honour it from their caches for up to their token TTL.");
        // Only now, since the token that was on trial may be the leaked one.
        restoreInterruptedTrials(cli, workspace, cluster);
        ProgressPrinter progress = new ProgressPrinter(cli.terminal);
        Rotation found =
                attempt("holders", () -> leaks.findHolders(record, progress)).orElse(record);
        Rotation latest = attempt("successor", () -> succeed(cli, workspace, found, progress, stop))
                .orElse(found);
        PlanOutput.complain(cli.terminal, blockers);
        unchecked.addAll(latest.unchecked());
        Instant from = requireNonNullElse(given, requireNonNullElse(leak.note().born(), Instant.EPOCH));
        Optional<TokenList> suspects =
                leak.writesAcls() ? attempt("new tokens", () -> leaks.createdSince(record, from)) : Optional.empty();
        suspects.ifPresent(list -> unchecked.addAll(list.unchecked()));
        if (!json) {
            ProcedureOutput.show(cli, false, new RotationStatus(latest), false);
            suspects.ifPresent(list -> print(cli, leaks, list));
        }
        cli.terminal.tell("Scanning for ghosts. Ctrl-C skips that.");
        Optional<GhostReport> ghosts =
                attempt("ghosts", () -> workspace.ghosts().scan(cluster, settle, scanned -> {}, stop));
        ghosts.ifPresent(report -> unchecked.addAll(report.unchecked()));
        List<Ghost> left = ghosts.map(GhostReport::ghosts).orElse(List.of());
        if (json) {
            Instant now = cli.wiring.clock().instant();
            List<Json> created =
                    suspects.map(list -> TokenListCommand.json(list.all(), now)).orElse(null);
            new RotationStatus(latest)
                    .json(false)
                    .put("blockers", blockers.stream().map(Blocker::json).toList())
                    .put("ghosts", left.stream().map(GhostsScan::json).toList())
                    .put("createdSince", created)
                    .errors(unchecked)
                    .printTo(cli.terminal);
        } else if (ghosts.isPresent()) {
            left.forEach(
                    ghost -> cli.terminal.print("Ghost: " + ghost.registration().words() + " on " + ghost.node()
                            + " is " + ghost.kind().word() + "."));
            cli.terminal.print(
                    left.isEmpty()
                            ? "No ghost was found. One may still appear once a check changes."
                            : "'keyturn ghosts scan' names each one's repair.");
        }

        boolean returns = leak.live() && !leak.emptied() && !leak.warnings().isEmpty();
        // Printing the record has mentioned its own.
        mentionUnchecked(
                cli,
                unchecked.stream()
                        .filter(gap -> json || !latest.unchecked().contains(gap))
                        .toList());
        boolean settled = unchecked.isEmpty() && left.isEmpty() && blockers.isEmpty() && latest.isFinished();
        return settled && !returns ? CommandContext.DONE : CommandContext.ATTENTION;
    }

    /** A secret that no token has is still a failure, since it may be mistyped. */
    private Leak find(CommandContext cli, Revocations leaks, String cluster, Secret secret) {
        try {
            return leaks.find(cluster, secret);
        } catch (KeyturnException e) {
            if (e.code() == ErrorCode.UNKNOWN_TOKEN
                    && agrees(
                            cli, "No token has that secret. Bar it, so that no colleague's rollback brings it back?")) {
                leaks.bar(cluster, secret);
                cli.terminal.tell("The secret is barred, so that no colleague's rollback brings it back.");
            }
            throw e;
        }
    }

    /** The holders that were named are left out if any of them is blocked, and hold up none of the others. */
    private Rotation succeed(
            CommandContext cli, Workspace workspace, Rotation record, ProgressPrinter progress, Cancellation stop) {
        if (noSuccessor
                || !record.takesHolders()
                || (holders.isEmpty()
                        && (record.isFinished() || record.terms().holders().isEmpty()))) {
            return record;
        }
        Resumption change = Resumption.adding(holders).accepting(Set.copyOf(accepted));
        ResumePlan plan = preview(workspace, record, change);
        blockers.addAll(plan.openBlockers());
        if (!blockers.isEmpty()) {
            change = Resumption.AS_IT_IS.accepting(Set.copyOf(accepted));
            plan = preview(workspace, record, change);
        }
        PlanOutput.describe(plan, cli.terminal::tell);
        if (plan.deliveries().isEmpty()
                || !agrees(cli, "Give a new token to " + Holder.few(plan.terms().holders()) + "?")) {
            return record;
        }
        return (Rotation) workspace
                .procedures()
                .resume(record.id(), change, progress, stop)
                .journal();
    }

    private static ResumePlan preview(Workspace workspace, Rotation record, Resumption change) {
        return (ResumePlan) workspace.procedures().preview(record.id(), change).get(0);
    }

    /** The token is dead by now, and nothing after that may hide it. */
    private <T> Optional<T> attempt(String what, Supplier<T> work) {
        try {
            return Optional.of(work.get());
        } catch (KeyturnException e) {
            unchecked.add(new NotChecked(what, e.messageAndHint()));
            return Optional.empty();
        }
    }

    private static void print(CommandContext cli, Revocations leaks, TokenList suspects) {
        cli.terminal.print("It could write ACLs, and so read every token's secret. Tokens created since:");
        TextTable table = new TextTable("ACCESSOR", "CREATED", "MADE BY", "DESCRIPTION", "GRANTS");
        suspects.all()
                .forEach(each -> table.row(
                        each.accessor(),
                        each.token().created().map(PlainText::time).orElse(""),
                        each.is(TokenMark.OWN) ? "Keyturn, as its own" : leaks.originOf(each),
                        PlainText.shorten(each.token().description(), 48),
                        PlainText.few(each.token().grants(), Grant::label)));
        table.printTo(cli.terminal, "None.");
    }
}
