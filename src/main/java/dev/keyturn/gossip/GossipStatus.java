package dev.keyturn.gossip;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.Json;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.Result;
import dev.keyturn.procedure.model.OpenAction;
import dev.keyturn.procedure.model.Pause;
import dev.keyturn.procedure.model.Resumption;
import dev.keyturn.procedure.model.Status;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** A rotation of the gossip key as it stands, with the times at which nodes' keys were reported stolen since it began. */
record GossipStatus(GossipRotation journal, List<Instant> thefts) implements Status {
    @Override
    public List<String> phases() {
        return List.of("Install", "Use", "Files", "Remove");
    }

    @Override
    public int phase() {
        return isFinished()
                ? phases().size()
                : List.of(GossipRotation.Step.values()).indexOf(journal.step());
    }

    @Override
    public List<Fact> facts() {
        return List.of(
                new Fact("Old", "fingerprint", journal.old(), ""), new Fact("New", "fingerprint", journal.next(), ""));
    }

    @Override
    public List<Row> rows() {
        return journal.served().stream()
                .filter(each -> each.result() != Result.PENDING)
                .map(each -> new Row(each.holder(), each.result(), each.detail(), actionsFor(each)))
                .toList();
    }

    @Override
    public String withoutRows() {
        return isFinished() ? "No file was changed." : "No file has been changed yet.";
    }

    @Override
    public List<NotChecked> notChecked() {
        Stream<NotChecked> told = thefts.stream()
                .filter(journal.updated()::isAfter)
                .limit(1)
                .map(any -> new NotChecked("the new key", "a stolen node may have been told it, so rotate once more"));
        return Stream.concat(
                        told,
                        journal.served().stream()
                                .filter(each -> each.result() == Result.PENDING)
                                .map(each -> new NotChecked(
                                        each.holder().replaceFirst("^agent@", ""),
                                        "its configuration may have another key, with which it could not rejoin from an empty data folder: "
                                                + each.detail())))
                .toList();
    }

    @Override
    public Optional<Instant> rollbackUntil() {
        return journal.rollbackUntil();
    }

    @Override
    public boolean canBeRolledBack(Instant now) {
        return !isOldKeyStolen() && Status.super.canBeRolledBack(now);
    }

    @Override
    public Outcome outcome() {
        return new Outcome(
                "Every member gossips with the "
                        + (journal.reverse()
                                ? "old key again, and none has the new one."
                                : "new key, and none has the old one."),
                "");
    }

    @Override
    public List<OpenAction> actions(Instant now) {
        List<OpenAction> actions = new ArrayList<>(Status.super.actions(now));
        Pause pause = pause();
        if (pause != null && pause.code() == ErrorCode.NODE_DOWN) {
            actions.add(OpenAction.of(OpenAction.Type.AMEND, id(), "Leave nodes out…")
                    .ranked(OpenAction.Rank.REMEDY));
        } else if (pause != null && pause.code() == ErrorCode.CONFIG_KEEPS_KEY) {
            actions.add(OpenAction.accept(id(), pause.code(), pause.code().consequence()));
        }
        return actions;
    }

    @Override
    public OpenAction.Question rollbackQuestion() {
        return new OpenAction.Question(
                "Roll back on " + cluster() + "?",
                "Every member gets the old key back and uses it, the files get it too, and only then is the new key removed.",
                "Roll back");
    }

    @Override
    public void requireFitting(Resumption resumption) {
        Resumption.NodeChoices nodes = resumption.nodes();
        if (resumption.trial() != null
                || resumption.skip() != null
                || !resumption.confirmed().isEmpty()
                || Stream.of(nodes.key(), nodes.out(), nodes.patience()).anyMatch(Objects::nonNull)) {
            throw new BadInputException(
                    "some of these options are not for the gossip key",
                    "it takes --without, --to, --dismiss and --accept");
        }
        resumption.requireOverrulesOnly(pause(), id());
    }

    @Override
    public void describe(Json json, boolean driven) {
        List<Json> holders = rows().stream()
                .map(row -> new Json()
                        .put("holder", row.name())
                        .put("result", row.result().word())
                        .put("detail", row.detail()))
                .toList();
        json.put("kind", "gossip")
                .put("oldAccessor", null)
                .put("newAccessor", null)
                .put("oldKey", journal.old())
                .put("newKey", journal.next())
                .put(
                        "step",
                        phases().get(Math.min(phase(), phases().size() - 1)).toLowerCase(Locale.ROOT))
                .put("holders", holders)
                .put("updated", journal.updated());
    }

    /** A holder that was named, and that fails, can be given up. */
    private List<OpenAction> actionsFor(GossipRotation.Served place) {
        return journal.request().holders().stream()
                .filter(holder -> place.result() == Result.FAILED
                        && !isFinished()
                        && holder.toString().equals(place.holder()))
                .map(holder -> OpenAction.of(OpenAction.Type.RESUME, id(), "Go on without it")
                        .bringing(Resumption.choosing(List.of(), List.of(holder))))
                .toList();
    }

    boolean isOldKeyStolen() {
        return journal.afterTheft() || !thefts.isEmpty();
    }
}
