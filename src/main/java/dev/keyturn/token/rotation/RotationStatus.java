package dev.keyturn.token.rotation;

import static java.util.stream.Collectors.toSet;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.Json;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Result;
import dev.keyturn.procedure.model.OpenAction;
import dev.keyturn.procedure.model.Resumption;
import dev.keyturn.procedure.model.State;
import dev.keyturn.procedure.model.Status;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.holder.ManualHolder;
import dev.keyturn.token.journal.Delivery;
import dev.keyturn.token.journal.Purpose;
import dev.keyturn.token.journal.Rotation;
import dev.keyturn.token.plan.TokenPlan;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A token's rotation or revocation as it stands.
 *
 * @param revealed its secret has been given out for a manual holder
 * @param oldRevoked the old token has been revoked since, so there is no way back to it
 */
public record RotationStatus(Rotation journal, boolean revealed, boolean oldRevoked) implements Status {
    static final String EXPOSED = "A token is deleted on trial. Keyturn restores it as soon as Consul answers.";

    /** Makes the status of a journal by itself, with nothing that is recorded beside it. */
    public RotationStatus(Rotation journal) {
        this(journal, false, false);
    }

    @Override
    public String name() {
        return purpose().noun + " " + id() + " of " + journal.quotedTitle();
    }

    @Override
    public State state() {
        return journal.state();
    }

    @Override
    public String standing(boolean driven) {
        if (journal.isWaiting()) {
            return "waiting";
        }
        if (state() == State.WAITING && oldRevoked) {
            return "ready to finish";
        }
        if (isRevocation() && pause() != null) {
            return "revoked, with holders left to serve";
        }
        return isRevocation() && isFinished()
                ? "revoked" + (journal.issued() ? ", and replaced" : "")
                : Status.super.standing(driven);
    }

    @Override
    public Badge badge(boolean driven) {
        if (isRevocation() && isFinished()) {
            return journal.issued() ? Badge.REPLACED : Badge.REVOKED;
        }
        return journal.isWaiting() ? Badge.WAITING : Status.super.badge(driven);
    }

    @Override
    public boolean isExposed() {
        return journal.isExposed();
    }

    @Override
    public Optional<Instant> due() {
        return journal.grace().flatMap(grace -> oldRevoked ? Optional.ofNullable(grace.since()) : grace.due());
    }

    @Override
    public boolean isFullyChecked() {
        return journal.isFullyChecked();
    }

    @Override
    public List<String> phases() {
        List<String> all = purpose().phases(journal.reverse());
        if (isRevocation()) {
            return all.subList(0, journal.issued() ? 2 : 0);
        }
        // The trial is the last phase, and one that never ran must not be shown as done.
        boolean endedWithoutTrial =
                isFinished() && journal.removesOutgoing() && journal.coverage() == Rotation.Coverage.NONE;
        return endedWithoutTrial ? all.subList(0, all.size() - 1) : all;
    }

    @Override
    public int phase() {
        int phase = List.of(Rotation.Phase.values()).indexOf(journal.phase());
        return isFinished() ? phase : Math.min(phase, Math.max(0, phases().size() - 1));
    }

    @Override
    public List<Fact> facts() {
        Fact old = new Fact("Old", "accessor", journal.old().accessor(), "");
        if (!journal.hasOldToken() || purpose() == Purpose.RETIREMENT) {
            return List.of(new Fact("Token", "accessor", journal.subject().accessor(), ""));
        }
        return journal.lacksSuccessor()
                ? List.of(old)
                : List.of(old, new Fact("New", "accessor", journal.successor().accessor(), ""));
    }

    @Override
    public List<Row> rows() {
        return journal.deliveries().stream()
                .map(each -> new Row(each.holder().toString(), each.result(), each.detail(), actionsFor(each)))
                .toList();
    }

    @Override
    public String withoutRows() {
        if (isRevocation() && !journal.terms().holders().isEmpty()) {
            return "Still without a working token: "
                    + Holder.few(journal.terms().holders()) + ".";
        }
        if (purpose() == Purpose.RETIREMENT) {
            return "A retired token is not replaced, and no holder gets anything.";
        }
        if (journal.lacksSuccessor()) {
            return "This " + (isRevocation() ? "revocation" : purpose().noun) + " has issued no new token.";
        }
        return journal.reverse() ? "No holder had been changed." : "This " + purpose().noun + " has no holders.";
    }

    @Override
    public List<String> notes() {
        return journal.notes();
    }

    @Override
    public List<String> warnings() {
        return journal.warnings();
    }

    @Override
    public List<NotChecked> waived() {
        return journal.waived();
    }

    @Override
    public List<NotChecked> notChecked() {
        return journal.unchecked();
    }

    @Override
    public List<String> advice(Instant now) {
        if (state() == State.WAITING) {
            return new GraceWait(this, oldRevoked).advice();
        }
        return journal.offersSuccessor()
                ? List.of("Its grants are kept for 7 days. For a new token: keyturn rotation resume " + id()
                        + " [--to HOLDER]")
                : List.of();
    }

    @Override
    public Optional<Instant> rollbackUntil() {
        return oldRevoked ? Optional.empty() : journal.rollbackUntil();
    }

    @Override
    public Outcome outcome() {
        if (isRevocation()) {
            return new Outcome(
                    journal.issued()
                            ? "Revoked, and replaced by a new token with the same grants."
                            : "Revoked. Its secret can never come back.",
                    journal.offersSuccessor()
                            ? "Its grants are kept, so it can still get a new token."
                            : "A revocation cannot be rolled back.");
        }
        if (journal.reverse()) {
            return new Outcome(
                    "Rolled back. "
                            + switch (purpose()) {
                                case ROTATION -> "The new token is deleted, and the old one stays.";
                                case CREATION -> "The token is deleted.";
                                case DELIVERY -> "The holders have what they had before.";
                                case RETIREMENT -> "The token works again.";
                            },
                    "");
        }
        String removal = journal.terms().initialManagement() ? "stays, with no grants." : "is deleted.";
        return new Outcome(
                purpose().past + ". "
                        + switch (purpose()) {
                            case ROTATION -> "The old token " + removal;
                            case CREATION, DELIVERY ->
                                journal.deliveries().isEmpty()
                                        ? "The token has no holder yet."
                                        : "The holders have the token.";
                            case RETIREMENT -> "The token " + removal;
                        },
                rollbackUntil().isPresent()
                        ? ""
                        : "The old secret has been " + (oldRevoked ? "revoked" : "erased")
                                + ", so this can no longer be rolled back.");
    }

    @Override
    public Outcome interruption() {
        if (state() == State.WAITING) {
            return new GraceWait(this, oldRevoked).outcome();
        }
        return journal.isWaiting()
                ? new Outcome("Its wave has not begun. The token is untouched.", "")
                : new Outcome(
                        Status.super.interruption().headline(),
                        isExposed() ? EXPOSED : "No token has been deleted. It goes on from where it stopped.");
    }

    @Override
    public boolean canBeRolledBack(Instant now) {
        return !isRevocation() && !oldRevoked && Status.super.canBeRolledBack(now);
    }

    @Override
    public List<OpenAction> actions(Instant now) {
        List<OpenAction> actions = new ArrayList<>(
                state() == State.WAITING
                        ? new GraceWait(this, oldRevoked).actions()
                        : pause() == null ? Status.super.actions(now) : new Remedies(journal, id()).all());
        Set<OpenAction.Type> offered = actions.stream().map(OpenAction::type).collect(toSet());
        if (journal.offersSuccessor()) {
            actions.add(OpenAction.of(OpenAction.Type.RESUME, id(), "Issue a new token")
                    .ranked(OpenAction.Rank.PRIMARY));
        }
        if (!offered.contains(OpenAction.Type.ADD_HOLDER)
                && journal.takesHolders()
                && (isRevocation() || journal.issued())) {
            actions.add(OpenAction.of(OpenAction.Type.ADD_HOLDER, id(), "Add holder…"));
        }
        if (!offered.contains(OpenAction.Type.COPY_SECRET)
                && journal.issued()
                && !journal.successor().secret().isEmpty()) {
            actions.add(copySecret());
        }
        return actions;
    }

    @Override
    public OpenAction.Question rollbackQuestion() {
        List<String> changed = journal.changed(revealed).stream()
                .map(each -> each.holder().toString())
                .toList();
        List<String> text = switch (purpose()) {
            case ROTATION ->
                List.of(
                        "Keyturn restores the old token, waits until every server and agent accepts it, and gives it back to:",
                        "Then it deletes the new token, on trial as in the rotation.");
            case CREATION ->
                List.of("Keyturn puts back what these had before:", "Then it deletes the token, on trial.");
            case DELIVERY -> List.of("Keyturn puts back what these had before, even if that no longer works:");
            case RETIREMENT ->
                List.of(
                        "Keyturn restores the token with its accessor and its secret, and waits until every server and agent accepts it.");
        };
        return new OpenAction.Question(
                "Roll back " + shortTitle() + " on " + cluster() + "?",
                Stream.concat(
                                text.stream(),
                                changed.size() < 2
                                        ? Stream.empty()
                                        : Stream.of("In all: "
                                                + TokenPlan.summary(journal.changed(revealed), Duration.ZERO) + "."))
                        .toList(),
                purpose() == Purpose.RETIREMENT
                        ? List.of()
                        : changed.isEmpty() ? List.of("No holder had been changed.") : changed,
                "Roll back");
    }

    @Override
    public OpenAction.Question forgetQuestion() {
        return forgetQuestion(
                "Forget the " + purpose().noun + " of " + shortTitle() + " on " + cluster() + "?", isExposed());
    }

    static OpenAction.Question forgetQuestion(String title, boolean exposed) {
        return new OpenAction.Question(
                title,
                exposed
                        ? "A token is deleted on trial, and this journal is the only way to restore it. If you forget it, whatever still has that token stays broken."
                        : "Its journal and secrets are erased, so it can be neither resumed nor rolled back. No token changes.",
                "Forget");
    }

    @Override
    public void requireFitting(Resumption resumption) {
        resumption.requireNothingForNodes();
        resumption.requireOverrulesOnly(pause(), id());
        if (!resumption.added().isEmpty() && purpose() == Purpose.RETIREMENT) {
            throw new BadInputException(
                    "a retirement has no token to give to a holder", "roll it back, and rotate the token instead");
        }
        if (!resumption.added().isEmpty() && !journal.takesHolders()) {
            throw new KeyturnException(
                    ErrorCode.ALREADY_FINISHED,
                    "rotation " + id() + " is " + state().word() + ", and takes no more holders",
                    "'keyturn rotation secret' gives the secret to place by hand");
        }
    }

    /** A finished revocation can still get its successor, and further holders. */
    @Override
    public boolean hasWorkFor(Resumption resumption) {
        return Status.super.hasWorkFor(resumption)
                || journal.offersSuccessor()
                || !resumption.added().isEmpty();
    }

    @Override
    public void describe(Json json, boolean driven) {
        json.put("kind", purpose().kind)
                .put("description", journal.subject().token().description())
                .put("oldAccessor", journal.hasOldToken() ? journal.old().accessor() : null)
                .put(
                        "newAccessor",
                        journal.lacksSuccessor() ? null : journal.successor().accessor())
                .put("revoked", isRevocation())
                .put(
                        "dismissed",
                        journal.terms().dismissed().stream()
                                .map(Holder::toString)
                                .toList())
                .put("batch", journal.terms().batch())
                .put(
                        "holders",
                        journal.deliveries().stream().map(Delivery::json).toList())
                .put("watched", journal.coverage().word())
                .put("updated", journal.updated());
    }

    /** A confirmation is questioned where Keyturn has reason to doubt it: the delivery failed, or it never gave the secret out. */
    private List<OpenAction> actionsFor(Delivery delivery) {
        boolean waiting = delivery.holder() instanceof ManualHolder && delivery.touched() && !delivery.isSettled();
        boolean failed = delivery.result() == Result.FAILED && ResumeChange.isConfirmable(delivery);
        if (isFinished() || !(waiting || failed)) {
            return List.of();
        }
        String name = delivery.holder().toString();
        String doubt = failed
                ? "Keyturn could not serve this holder. If it does not have the secret"
                : "Keyturn has not given the secret out yet. If "
                        + delivery.holder().argument() + " does not have it";
        OpenAction confirm = OpenAction.of(OpenAction.Type.CONFIRM, id(), "It has the secret")
                .bringing(Resumption.confirming(List.of(name)))
                .asking(
                        failed || !revealed
                                ? new OpenAction.Question(
                                        "Does it really have the secret?",
                                        doubt + ", it stops working when the other token is deleted.",
                                        "It has the secret")
                                : null);
        return waiting ? List.of(copySecret().ranked(OpenAction.Rank.PRIMARY), confirm) : List.of(confirm);
    }

    private OpenAction copySecret() {
        return OpenAction.of(OpenAction.Type.COPY_SECRET, id(), "Copy secret");
    }

    private Purpose purpose() {
        return journal.terms().purpose();
    }

    private boolean isRevocation() {
        return journal.terms().revoked();
    }

    private String shortTitle() {
        return "“" + PlainText.shorten(title().strip(), 90) + "”";
    }
}
