package dev.keyturn.cli.procedure;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.PlainText;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.common.Subcommand;
import dev.keyturn.cli.common.Terminal;
import dev.keyturn.cli.common.TextTable;
import dev.keyturn.procedure.model.OpenAction;
import dev.keyturn.procedure.model.Pause;
import dev.keyturn.procedure.model.ProgressListener;
import dev.keyturn.procedure.model.State;
import dev.keyturn.procedure.model.Status;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.function.BiFunction;

/** Prints a procedure of any kind, in words or as JSON. */
public final class ProcedureOutput {
    private ProcedureOutput() {}

    /** Runs a procedure so that a signal pauses it, shows its progress and its end, and returns the exit status. */
    public static int follow(
            CommandContext cli, boolean json, BiFunction<ProgressListener, Cancellation, Status> procedure) {
        return conclude(cli, json, procedure.apply(new ProgressPrinter(cli.terminal), cli.interruption.arm()));
    }

    /** Shows where a procedure has stopped, and returns the exit status. */
    static int conclude(CommandContext cli, boolean json, Status status) {
        show(cli, json, status, false);
        return (status.isFinished() || status.state() == State.WAITING)
                        && status.notChecked().isEmpty()
                ? CommandContext.DONE
                : CommandContext.ATTENTION;
    }

    public static void show(CommandContext cli, boolean json, Status status, boolean driven) {
        Terminal terminal = cli.terminal;
        Instant now = cli.wiring.clock().instant();
        if (json) {
            status.json(driven).printTo(terminal);
        } else {
            print(terminal, status, driven, now);
        }
        Subcommand.mentionUnchecked(cli, status.notChecked());
        Pause pause = status.pause();
        if (pause != null) {
            String where = status.pausedMember()
                    .map(member -> " at '" + PlainText.shorten(member.title(), 60) + "'")
                    .orElse("");
            terminal.complain("paused" + where + ": " + pause.message(), pause.hint());
            status.actions(now).stream()
                    .filter(action -> action.rank() != OpenAction.Rank.OPEN)
                    .forEach(action -> terminal.tell("    " + action.asCommand()));
            terminal.tell("  more: keyturn explain " + pause.code().word());
        }
    }

    /** Says what follows from an action, and returns the question to ask. */
    public static String explain(Terminal terminal, OpenAction.Question question) {
        terminal.tell(question.text().get(0));
        question.items().forEach(item -> terminal.tell("  " + item));
        question.text().stream().skip(1).forEach(terminal::tell);
        return question.title();
    }

    private static void print(Terminal terminal, Status status, boolean driven, Instant now) {
        String name = status.name();
        terminal.print(Character.toUpperCase(name.charAt(0)) + name.substring(1) + " on " + status.cluster() + ": "
                + status.standing(driven));
        status.facts()
                .forEach(fact -> terminal.print(fact.label() + " " + fact.noun() + ": " + fact.value()
                        + (fact.detail().isEmpty() ? "" : ", " + fact.detail())));
        (status.members().isEmpty() ? rows(status) : members(status, driven)).printTo(terminal, status.withoutRows());
        status.notes().forEach(terminal::print);
        status.warnings().forEach(warning -> terminal.print("Warning: " + warning));
        status.waivedInWords().forEach(terminal::print);
        status.rollbackUntil()
                .filter(now::isBefore)
                .ifPresent(end -> terminal.print("It can be undone until " + PlainText.time(end, now) + ": "
                        + OpenAction.rollBack(status.id()).asCommand()));
        status.advice(now).forEach(terminal::print);
    }

    private static TextTable rows(Status status) {
        TextTable table = new TextTable(status.rowKind().toUpperCase(Locale.ROOT), "RESULT", "DETAIL");
        status.rows()
                .forEach(row -> table.row(
                        PlainText.shorten(row.name(), 60), row.result().word(), row.detail()));
        return table;
    }

    private static TextTable members(Status status, boolean driven) {
        TextTable table = new TextTable("WAVE", "ROTATION", "STATE", "TOKEN", "HOLDERS");
        for (Status member : status.members()) {
            List<String> holders = member.rows().stream()
                    .map(row -> PlainText.shorten(row.name(), 40) + " "
                            + row.result().word())
                    .toList();
            table.row(
                    Integer.toString(status.waveOf(member)),
                    member.id(),
                    member.standing(driven),
                    PlainText.shorten(member.title(), 40),
                    PlainText.few(holders));
        }
        return table;
    }
}
