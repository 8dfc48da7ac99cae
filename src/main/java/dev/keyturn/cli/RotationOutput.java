package dev.keyturn.cli;

import static java.util.stream.Collectors.joining;

import dev.keyturn.base.PlainText;
import dev.keyturn.procedure.Result;
import dev.keyturn.rotation.Delivery;
import dev.keyturn.rotation.Pause;
import dev.keyturn.rotation.Rotation;
import dev.keyturn.tokens.Holder;
import dev.keyturn.workspace.Workspace;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.Predicate;

/** A rotation, in words and as JSON. */
final class RotationOutput {
    private RotationOutput() {}

    /** Ends a command that drove a rotation. */
    static int conclude(Cli cli, boolean json, Workspace workspace, Rotation rotation) {
        show(cli, json, workspace, rotation);
        return rotation.isFinished() && rotation.unchecked().isEmpty() ? Cli.DONE : Cli.ATTENTION;
    }

    static void show(Cli cli, boolean json, Workspace workspace, Rotation rotation) {
        Terminal terminal = cli.terminal;
        boolean driven = workspace.rotations().isDriven(rotation);
        if (json) {
            json(rotation, driven).printTo(terminal);
        } else {
            terminal.print("Rotation " + rotation.id() + " of " + rotation.quotedTitle() + " on " + rotation.cluster()
                    + ": " + standing(rotation, driven));
            terminal.print("Old accessor: " + rotation.old().accessor());
            if (rotation.offersSuccessor()) {
                terminal.print("Its grants are kept for 7 days. For a successor: keyturn rotation resume "
                        + rotation.id() + " [--to HOLDER]");
            } else if (!rotation.lacksSuccessor()) {
                terminal.print("New accessor: " + rotation.successor().accessor());
            }
            Table table = new Table("HOLDER", "RESULT", "DETAIL");
            rotation.deliveries()
                    .forEach(each -> table.row(
                            PlainText.shorten(each.holder().toString(), 60),
                            each.result().word(),
                            each.detail()));
            List<String> owed =
                    rotation.terms().holders().stream().map(Holder::toString).toList();
            table.printTo(
                    terminal,
                    rotation.reverse()
                            ? "No holder had been changed."
                            : owed.isEmpty() || !rotation.terms().revoked()
                                    ? "No holders."
                                    : "Still without a working token: " + PlainText.few(owed) + ".");
            rotation.notes().forEach(terminal::print);
            rotation.warnings().forEach(warning -> terminal.print("Warning: " + warning));
            rotation.rollbackUntil()
                    .ifPresent(end -> terminal.print("It can be undone until " + PlainText.time(end)
                            + ": keyturn rotation rollback " + rotation.id()));
        }
        Subcommand.mentionUnchecked(cli, rotation.unchecked());
        explainPause(terminal, rotation, rotation.id());
    }

    /** The ID is the one to resume: its own, or its batch's. */
    static void explainPause(Terminal terminal, Rotation rotation, String id) {
        Pause pause = rotation.pause();
        if (pause != null) {
            terminal.complain(
                    "paused" + (id.equals(rotation.id()) ? "" : " at " + rotation.quotedTitle()) + ": "
                            + pause.message(),
                    pause.hint());
            nextCommands(rotation, pause, id).forEach(command -> terminal.tell("    keyturn rotation " + command));
        }
    }

    static String standing(Rotation rotation, boolean driven) {
        if (rotation.pause() != null) {
            if (rotation.terms().revoked()) {
                return "revoked, with holders left to serve";
            }
            return rotation.reverse() ? "paused (rolling back)" : "paused";
        }
        return rotation.terms().revoked() && rotation.isFinished()
                ? "revoked" + (rotation.issued() ? ", and replaced" : "")
                : rotation.state().word() + (rotation.isFinished() || driven ? "" : " (interrupted)");
    }

    static Json json(Rotation rotation, boolean driven) {
        Pause pause = rotation.pause();
        return new Json()
                .put("id", rotation.id())
                .put("kind", "token")
                .put("state", rotation.state().word())
                .put("cluster", rotation.cluster())
                .put("description", rotation.old().token().description())
                .put("oldAccessor", rotation.old().accessor())
                .put(
                        "newAccessor",
                        rotation.lacksSuccessor() ? null : rotation.successor().accessor())
                .put("revoked", rotation.terms().revoked())
                .put(
                        "dismissed",
                        rotation.terms().dismissed().stream()
                                .map(Holder::toString)
                                .toList())
                .put("batch", rotation.terms().batch())
                .put(
                        "holders",
                        rotation.deliveries().stream().map(RotationOutput::json).toList())
                .put("blockers", List.of())
                .put("pause", pause == null ? null : json(pause))
                .put("watched", rotation.coverage().name().toLowerCase(Locale.ROOT))
                .put("reverse", rotation.reverse())
                .put("driven", driven)
                .put("started", rotation.started())
                .put("updated", rotation.updated())
                .put("rollbackUntil", rotation.rollbackUntil().orElse(null))
                .put("notes", rotation.notes())
                .put("warnings", rotation.warnings())
                .errors(rotation.unchecked());
    }

    static Json json(Pause pause) {
        return new Json()
                .put("code", pause.code())
                .put("message", pause.message())
                .put("hint", pause.hint())
                .put("missed", pause.missed().stream().map(Holder::toString).toList());
    }

    static Json json(Delivery delivery) {
        return new Json()
                .put("holder", delivery.holder().toString())
                .put("result", delivery.result().word())
                .put("code", delivery.failure().isEmpty() ? null : delivery.failure())
                .put("detail", delivery.detail().isEmpty() ? null : delivery.detail());
    }

    private static List<String> nextCommands(Rotation rotation, Pause pause, String id) {
        String resume = "resume " + id;
        Function<Predicate<Delivery>, String> confirming = wanted -> resume
                + rotation.deliveries().stream()
                        .filter(wanted)
                        .limit(5)
                        .map(each -> " --confirm "
                                + PlainText.shellWord(
                                        each.holder().kind() == Holder.Kind.MANUAL
                                                ? each.holder().argument()
                                                : each.holder().toString()))
                        .collect(joining());
        List<String> commands = new ArrayList<>(
                switch (pause.code()) {
                    case Pause.MANUAL ->
                        List.of("secret " + rotation.id() + " --out FILE", confirming.apply(each -> !each.isSettled()));
                    case Pause.HOLDER_FAILED ->
                        List.of(resume, confirming.apply(each -> each.result() == Result.FAILED));
                    case Pause.TRIAL_DAMAGE, Pause.REGISTRATION_UNCOVERED ->
                        List.of(
                                resume + (pause.missed().isEmpty() ? " --to HOLDER" : flags("--to", pause.missed())),
                                resume + " --accept " + pause.code());
                    case Pause.HOLDER_UNCOVERED ->
                        List.of(resume + flags("--to", pause.missed()), resume + flags("--dismiss", pause.missed()));
                    case Pause.REVOKED ->
                        pause.missed().isEmpty()
                                ? List.of(resume)
                                : List.of(
                                        resume,
                                        resume + flags("--to", pause.missed()),
                                        resume + flags("--dismiss", pause.missed()));
                    case Pause.TOKEN_GONE -> rotation.reverse() ? List.of("forget " + id) : List.of();
                    case Pause.GRANTS_CHANGED, Pause.DATACENTER_UNCHECKED ->
                        List.of(resume, resume + " --accept " + pause.code());
                    case Pause.REPLICATION_STOPPED ->
                        List.of("resume " + rotation.id() + flags("--to", pause.missed()));
                    default -> List.of(resume);
                });
        if (!rotation.reverse() && !rotation.terms().revoked()) {
            commands.add("rollback " + id);
        }
        return commands;
    }

    private static String flags(String flag, List<Holder> holders) {
        return holders.stream()
                .map(each -> " " + flag + " " + PlainText.shellWord(each.toString()))
                .collect(joining());
    }
}
