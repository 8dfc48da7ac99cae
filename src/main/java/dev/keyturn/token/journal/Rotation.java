package dev.keyturn.token.journal;

import static java.util.Objects.requireNonNullElse;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Secret;
import dev.keyturn.base.Worded;
import dev.keyturn.cluster.live.ClusterIdentity;
import dev.keyturn.consul.acl.AclToken;
import dev.keyturn.consul.acl.TokenWithSecret;
import dev.keyturn.procedure.model.Journal;
import dev.keyturn.procedure.model.Pause;
import dev.keyturn.procedure.model.State;
import dev.keyturn.token.holder.ManualHolder;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A rotation's journal: all that is needed to finish it or undo it after a crash.
 *
 * @param done when it reached its end going forward, even if it was rolled back later
 * @param issued the successor has been created and read back
 * @param differenceAccepted the administrator has agreed to go on although the two tokens' grants differ
 * @param removed journalled before a deletion: Keyturn may have removed these, and so may create them again
 * @param markers journalled before they are written: the nodes whose catalog entry may carry this rotation's marker
 * @param probed the same, for the nodes whose services and checks may
 * @param warnings what the administrator still has to do or to check
 * @param unchecked what the trial should have watched and could not
 * @param waived what the trial did not see in the length that the administrator chose
 */
public record Rotation(
        String id,
        String cluster,
        Instant started,
        Instant updated,
        @Nullable Instant done,
        RotationOptions terms,
        TokenWithSecret old,
        TokenWithSecret successor,
        Phase phase,
        boolean reverse,
        @Nullable Pause pause,
        boolean issued,
        boolean differenceAccepted,
        Set<TokenSide> removed,
        List<Delivery> deliveries,
        Set<String> markers,
        Set<String> probed,
        @Nullable Baseline baseline,
        Coverage coverage,
        List<String> notes,
        List<String> warnings,
        List<NotChecked> unchecked,
        List<NotChecked> waived)
        implements Journal<Rotation> {
    public static final Duration ROLLBACK_PERIOD = Duration.ofDays(7);

    /** A stored rotation may lack these two. */
    public Rotation {
        probed = requireNonNullElse(probed, Set.of());
        waived = requireNonNullElse(waived, List.of());
    }

    /** The phases after the plan. */
    public enum Phase implements Worded {
        ISSUE,
        DELIVER,
        TRIAL,
        FINISHED
    }

    /** How much the trial saw. */
    public enum Coverage implements Worded {
        NONE,
        PARTIAL,
        /** Every agent was watched until it had synced, and every client that waited there had had to ask again. */
        FULL
    }

    /** A revocation's and a retirement's successor is made only if it is wanted later, or never. */
    public static Rotation begin(
            String id,
            String cluster,
            RotationOptions terms,
            TokenWithSecret old,
            List<Delivery> deliveries,
            Instant now) {
        AclToken next = old.token()
                .successor(
                        UUID.randomUUID().toString(),
                        terms.oldNote().lifetimeOf(old.token()).orElse(null));
        if (terms.grants() != null) {
            next = next.withGrants(
                    terms.grants(),
                    requireNonNullElse(terms.datacenter(), terms.identity().datacenter()));
        }
        return begin(id, cluster, terms, old, new TokenWithSecret(next, Secret.randomUuid()), deliveries, now);
    }

    public static Rotation begin(
            String id,
            String cluster,
            RotationOptions terms,
            TokenWithSecret old,
            TokenWithSecret successor,
            List<Delivery> deliveries,
            Instant now) {
        return new Rotation(
                id,
                cluster,
                now,
                now,
                null,
                terms,
                old,
                successor,
                Phase.ISSUE,
                false,
                null,
                terms.purpose() == Purpose.DELIVERY,
                false,
                Set.of(),
                deliveries,
                Set.of(),
                Set.of(),
                null,
                Coverage.NONE,
                List.of(),
                List.of(),
                List.of(),
                List.of());
    }

    /** Returns the token that it is about. */
    public TokenWithSecret subject() {
        return terms.purpose().isHandover() ? successor : old;
    }

    /** Returns whether the old token is or was one of Consul's. In a handover it may only stand for a dead secret, or for none. */
    public boolean hasOldToken() {
        return !terms.purpose().isHandover() || old.token().createIndex() > 0;
    }

    /** Returns whether it puts a successor in the place of its old token. */
    public boolean replacesOld() {
        return terms.purpose() == Purpose.ROTATION && !lacksSuccessor();
    }

    /** Returns whether it ends with the removal of the outgoing token, in the direction that it has now. */
    public boolean removesOutgoing() {
        return terms.purpose().removes(outgoing());
    }

    /** Returns whether holders are given a token that works. Otherwise they are only given back what they had, or there are none. */
    public boolean hasIncomingToken() {
        return reverse ? hasOldToken() : terms.purpose() != Purpose.RETIREMENT;
    }

    /** Returns whether its secrets have been erased. */
    public boolean isErased() {
        return subject().secret().isEmpty();
    }

    @Override
    public String leadId() {
        return requireNonNullElse(terms.batch(), id);
    }

    /** Returns whether a token is retired, or was revoked and the offer of a successor has not been taken. */
    public boolean lacksSuccessor() {
        return (terms.revoked() && !issued) || terms.purpose() == Purpose.RETIREMENT;
    }

    /** Returns whether that offer still stands. */
    public boolean offersSuccessor() {
        return terms.revoked()
                && !issued
                && isFinished()
                && !old.secret().isEmpty()
                && old.token().authMethod().isEmpty()
                && !old.token().isLegacy();
    }

    /** A revocation takes further holders for as long as its secrets are kept, since some come to light only by failing. */
    public boolean takesHolders() {
        return (!isFinished() && terms.purpose() != Purpose.RETIREMENT)
                || offersSuccessor()
                || (terms.revoked() && issued && !old.secret().isEmpty());
    }

    public State state() {
        State state = State.of(isFinished(), pause != null, reverse);
        if (state != State.RUNNING) {
            return state;
        }
        if (grace().filter(grace -> grace.since() != null).isPresent()) {
            return State.WAITING;
        }
        return phase == Phase.ISSUE ? State.ISSUING : phase == Phase.DELIVER ? State.DELIVERING : State.TRIAL;
    }

    @Override
    public Rotation at(Position position, Instant now) {
        return edit(edit -> {
            edit.updated = now;
            edit.reverse = position.reverse();
            edit.pause = position.pause();
            if (position.finished() != isFinished()) {
                edit.phase = position.finished() ? Phase.FINISHED : Phase.ISSUE;
            }
        });
    }

    /** Returns its grace period, unless that has ended or it has none. A rollback has none. */
    public Optional<Grace> grace() {
        return Optional.ofNullable(terms.grace()).filter(grace -> !grace.ended() && !reverse && !isFinished());
    }
    /** Returns whether it is part of a batch, in a wave that has not begun. */
    public boolean isWaiting() {
        return terms.batch() != null && phase == Phase.ISSUE && !issued && !reverse && pause == null;
    }

    @Override
    public boolean isFinished() {
        return phase == Phase.FINISHED;
    }

    /** Returns the token's description, or its accessor where it has none. */
    @Override
    public String title() {
        return subject().token().title();
    }

    /** Returns the title, for use inside a sentence. */
    public String quotedTitle() {
        return "'" + PlainText.shorten(title(), 60) + "'";
    }

    /** Returns the token that the holders are being given. */
    public TokenSide incoming() {
        return reverse ? TokenSide.OLD : TokenSide.NEW;
    }

    public TokenSide outgoing() {
        return incoming().other();
    }

    public TokenWithSecret token(TokenSide side) {
        return side == TokenSide.OLD ? old : successor;
    }

    /** Returns whether it is unfinished, with a token deleted that holders may still need. */
    public boolean isExposed() {
        return !isFinished() && removed.contains(outgoing());
    }

    /** Returns whether it is exposed, unless the administrator asked for a deletion that nobody watches. */
    public boolean isOnTrial() {
        return isExposed() && !terms.skipsWatching() && (issued || terms.purpose() == Purpose.RETIREMENT);
    }

    /** Returns whether the incoming token has to exist. It need not for a rollback that has no holder to give it to. */
    public boolean needsIncoming() {
        return hasIncomingToken() && (!reverse || !deliveries.isEmpty());
    }

    /** Returns whether nothing was left unchecked: a trial saw everything, or after a revocation the search did. */
    public boolean isFullyChecked() {
        return unchecked.isEmpty()
                && waived.isEmpty()
                && warnings.isEmpty()
                && (coverage == Coverage.FULL || !isTried());
    }

    /** Returns whether it has a trial, in the direction that it has now. */
    public boolean isTried() {
        return removesOutgoing() && !terms.revoked() && (issued || terms.purpose() == Purpose.RETIREMENT);
    }

    /** Returns until when a rotation that is done can be undone; empty once its secrets are erased. */
    public Optional<Instant> rollbackUntil() {
        if (done == null || state() != State.DONE || terms.revoked() || isErased()) {
            return Optional.empty();
        }
        Instant end = done.plus(ROLLBACK_PERIOD);
        return Optional.of(subject().token().expires().filter(end::isAfter).orElse(end));
    }

    /** Throws unless a connection leads to where this rotation began. Its tokens must never be created elsewhere. */
    public void requireSameCluster(ClusterIdentity found) {
        if (!found.equals(terms.identity())) {
            throw new KeyturnException(
                    ErrorCode.OTHER_CLUSTER,
                    "rotation " + id + " belongs to " + terms.identity() + ", but this connection leads to " + found,
                    "add another cluster for it, and keep " + cluster + " as it was");
        }
    }

    /** Returns the places that a rollback has to serve. A manual one counts once it is confirmed or the secret was given out. */
    public List<Delivery> changed(boolean revealed) {
        return deliveries.stream()
                .filter(each -> each.isSettled() || (each.holder() instanceof ManualHolder ? revealed : each.touched()))
                .toList();
    }

    /** Returns whether that token is the outgoing one, and every holder has been given the other. */
    public boolean hasMovedHoldersFrom(String accessor) {
        return token(outgoing()).accessor().equals(accessor)
                && issued
                && phase != Phase.ISSUE
                && deliveries.stream().allMatch(Delivery::isSettled);
    }

    public boolean involves(String accessor) {
        return old.accessor().equals(accessor) || successor.accessor().equals(accessor);
    }

    public List<String> accessors() {
        return List.of(old.accessor(), successor.accessor());
    }

    public boolean hasManualHolder() {
        return deliveries.stream().anyMatch(each -> each.holder() instanceof ManualHolder);
    }

    public String markerKey() {
        return "keyturn-probe-" + id;
    }

    /** Returns whether removing this side means emptying it. */
    public boolean keepsEmptied(TokenSide side) {
        return side == TokenSide.OLD && terms.initialManagement();
    }

    Rotation edit(Consumer<RotationEdit> change) {
        RotationEdit edit = new RotationEdit(this);
        change.accept(edit);
        return edit.result();
    }

    public Rotation withTerms(RotationOptions next) {
        return edit(edit -> edit.terms = next);
    }
}
