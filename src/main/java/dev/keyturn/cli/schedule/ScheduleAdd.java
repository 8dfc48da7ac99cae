package dev.keyturn.cli.schedule;

import dev.keyturn.app.Workspace;
import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Blocker;
import dev.keyturn.base.PlainText;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.common.Subcommand;
import dev.keyturn.cli.common.Terminal;
import dev.keyturn.cluster.saved.NodePattern;
import dev.keyturn.schedule.Schedules;
import dev.keyturn.schedule.saved.Duty;
import dev.keyturn.schedule.saved.Hours;
import dev.keyturn.schedule.saved.Schedule;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.journal.Grace;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "add",
        description =
                "Have tokens, certificates or the gossip key replaced at an age. It shows the holders that it will serve, and takes the place of a schedule of that name.")
public final class ScheduleAdd extends Subcommand {
    @Parameters(paramLabel = "NAME", description = "Your name for it.")
    String name = "";

    @Option(
            names = "--token",
            paramLabel = "TOKEN",
            arity = "1..*",
            description = "These tokens, and their successors.")
    List<String> tokens = new ArrayList<>();

    @Option(names = "--agents", paramLabel = "NODES", description = "These agents' own tokens.")
    @Nullable
    String agents;

    @Option(names = "--certificates", description = "The nodes' certificates.")
    boolean certificates;

    @Option(names = "--gossip", description = "The gossip key.")
    boolean gossip;

    @Option(
            names = "--every",
            paramLabel = "D",
            required = true,
            description = "The age at which each is replaced, such as 90d.")
    Duration every = Duration.ZERO;

    @Option(names = "--grace", paramLabel = "D|approval", description = "How long both tokens work after the delivery.")
    String grace = "0s";

    @Option(
            names = "--trial",
            paramLabel = "D",
            description = "How long to watch after the deletion. Default: as for 'token rotate'.")
    @Nullable
    Duration trial;

    @Option(
            names = "--window",
            paramLabel = "HOURS",
            description = "When it may act, such as 'Mon-Fri 09:00-16:00 Europe/Berlin'. Default: at any time.")
    String window = "";

    @Option(
            names = "--zone",
            paramLabel = "NAME",
            description = "The time zone, where the hours name none. Default: this machine's.")
    @Nullable
    String zone;

    @Option(
            names = "--skip",
            paramLabel = "N",
            description = "How many dead nodes may be passed over, their tokens untouched. Default 0.")
    int skip;

    @Option(
            names = "--to",
            paramLabel = "HOLDER",
            description = "With --gossip, a file, an entry of a store or a command that gets the key too.")
    List<Holder> holders = new ArrayList<>();

    @Override
    public int run(CommandContext cli) {
        if (Stream.of(!tokens.isEmpty(), agents != null, certificates, gossip)
                        .filter(given -> given)
                        .count()
                != 1) {
            throw new BadInputException(
                    "a schedule replaces one kind of thing",
                    "give one of --token, --agents, --certificates and --gossip");
        }
        Duty.Kind kind = certificates
                ? Duty.Kind.CERTIFICATES
                : gossip ? Duty.Kind.GOSSIP : agents != null ? Duty.Kind.AGENTS : Duty.Kind.TOKENS;
        Duty duty = new Duty(
                kind,
                tokens,
                agents == null ? List.of() : NodePattern.parseList(agents),
                holders,
                every,
                Grace.parse(grace),
                trial,
                skip,
                Hours.parse(window, zone == null ? ZoneId.systemDefault() : Hours.zone(zone)));
        Workspace workspace = open(cli);
        String cluster = certificates ? anyCluster(cli, workspace) : cluster(cli, workspace);
        if (workspace.channels().all().isEmpty()) {
            cli.terminal.warn("nobody will hear of a blocker or a pause until you add a channel: keyturn notify add");
        }
        return save(
                this,
                cli,
                workspace.schedules(),
                workspace.schedules().draft(name, cluster, duty, ticket),
                yes || cli.terminal.prompt().isPresent());
    }

    /** Shows what the schedule will serve, and saves it. Unless somebody is there to see them, the places that were only found do not count as seen. */
    static int save(
            Subcommand command, CommandContext cli, Schedules schedules, Schedules.Draft draft, boolean attended) {
        Terminal terminal = cli.terminal;
        Schedule planned = draft.schedule;
        terminal.tell("The schedule '" + planned.name() + "' on " + planned.cluster() + " replaces "
                + planned.duty().subject() + " " + planned.duty().pace() + ".");
        for (Schedule.Tracked secret : planned.secrets()) {
            terminal.tell("  " + secret.title() + ", due "
                    + PlainText.time(
                            planned.dueAt(secret).isBefore(planned.approved())
                                    ? planned.approved()
                                    : planned.dueAt(secret)));
            new TreeSet<>(planned.seen().getOrDefault(secret.id(), Set.of()))
                    .forEach(place ->
                            terminal.tell("    " + place + (draft.found().contains(place) ? "  (found)" : "")));
        }
        draft.plan.warnings().forEach(terminal::warn);
        draft.plan
                .blockers()
                .forEach(blocker -> terminal.complain(
                        "today it would be blocked: " + blocker.message() + " [" + blocker.code() + "]",
                        blocker.remedy()));
        if (attended) {
            command.confirm(cli, "Serve these, and no others, from now on?");
        } else if (!draft.found().isEmpty()) {
            terminal.warn(
                    "nobody has vouched for the holders that were found, so they block until somebody does: keyturn schedule approve "
                            + PlainText.shellWord(planned.name()));
        }
        Schedule saved = schedules.save(draft, attended);
        return cli.answer(
                command.json,
                saved.json()
                        .put(
                                "holders",
                                saved.seen().values().stream()
                                        .flatMap(Set::stream)
                                        .distinct()
                                        .sorted()
                                        .toList())
                        .put(
                                "blockers",
                                draft.plan.blockers().stream()
                                        .map(Blocker::json)
                                        .toList()),
                "Saved " + saved.name() + ". It acts when 'keyturn schedule run' does, or the window is open.");
    }
}
