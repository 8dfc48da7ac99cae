package dev.keyturn.token.rotation;

import static java.util.Objects.requireNonNullElse;

import dev.keyturn.activity.Activity;
import dev.keyturn.base.Cancellation;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.live.ReplicationWait;
import dev.keyturn.consul.acl.AclToken;
import dev.keyturn.consul.acl.TokenWithSecret;
import dev.keyturn.procedure.model.Pause;
import dev.keyturn.procedure.model.Resumption;
import dev.keyturn.token.delivery.CredentialPlace;
import dev.keyturn.token.holder.FileHolder;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.journal.Purpose;
import dev.keyturn.token.journal.ReplicationProof;
import dev.keyturn.token.journal.Rotation;
import dev.keyturn.token.journal.RotationContext;
import dev.keyturn.token.journal.RotationOptions;
import dev.keyturn.token.journal.RotationRecords;
import dev.keyturn.token.journal.RotationRun;
import dev.keyturn.token.journal.TokenSide;
import dev.keyturn.token.plan.RevokedHolders;
import dev.keyturn.token.search.HolderSearch;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Stream;

/** Kills a leaked token first, and keeps what is needed for a successor. It waits for no node and knows no blocker. */
record Revocation(RotationContext around) {
    private static final Logger LOG = Logger.getLogger(Revocation.class.getName());

    private static final Duration REPLICATION = Duration.ofSeconds(5);

    /** Returns the first journal of a revocation. */
    Rotation record(String id, Leak leak) {
        String accessor = leak.token().accessor();
        List<Holder> moved = around.records()
                .unfinishedInvolving(accessor)
                .filter(other -> other.hasMovedHoldersFrom(accessor))
                .map(other -> other.terms().holders())
                .orElse(List.of());
        List<Holder> holders = Stream.of(
                        leak.note().holders().stream(),
                        leak.defaultSlots().stream(),
                        Stream.of(Holder.KEYTURN)
                                .filter(each -> around.signsInWith(leak.token().secret())))
                .flatMap(each -> each)
                .filter(each -> !moved.contains(each))
                .distinct()
                .toList();
        RotationOptions terms = new RotationOptions(
                around.cluster().identity(),
                holders,
                Duration.ZERO,
                Set.of(),
                leak.emptied(),
                leak.initial()
                        && holders.stream().anyMatch(holder -> holder.isOpaque() || holder instanceof FileHolder),
                leak.note(),
                leak.datacenter(),
                null,
                true,
                List.of(),
                Purpose.ROTATION,
                null,
                null);
        return Rotation.begin(
                id,
                leak.cluster(),
                terms,
                leak.token(),
                List.of(),
                around.clock().instant());
    }

    /** Returns the journal, which is open until its holders have been looked for, unless the token can have no successor. */
    Rotation carryOut(RotationRun run, Leak leak) {
        boolean succeeded = !leak.live()
                || around.records().unfinishedInvolving(leak.token().accessor()).isPresent();
        run.commit(
                edit -> edit.warnings.addAll(leak.warnings()),
                run.activity(
                                "token-revoked",
                                "Revoked " + run.now().quotedTitle() + ", "
                                        + leak.token().accessor())
                        .andThen(draft ->
                                RotationRecords.revoke(draft, leak.token().secret())));
        kill(run);
        if (run.now().terms().holders().contains(Holder.KEYTURN)
                && !succeeded
                && !run.now().issued()) {
            changeOver(run);
        }
        if (leak.live()) {
            noteSurvivors(run, leak.writesAcls());
        }
        AclToken token = leak.token().token();
        boolean open = run.now().issued() || (!succeeded && token.authMethod().isEmpty() && !token.isLegacy());
        run.commit(edit -> {
            edit.done = run.time();
            if (open) {
                edit.pause = undelivered(edit.issued, List.of());
            } else {
                edit.phase = Rotation.Phase.FINISHED;
            }
            if (succeeded && !edit.issued) {
                edit.eraseSecrets();
            }
        });
        return run.now();
    }

    /** Searches for the holders of a token that has just been killed. With none that needs anything, that ends the revocation. */
    static Rotation findHolders(RotationRun run) {
        run.doing("Looking for the holders of the revoked token");
        RevokedHolders found = new RevokedHolders(run, run.survey(List.of()));
        RotationOptions before = run.now().terms();
        RotationOptions terms =
                before.amended(Resumption.adding(HolderSearch.byDefault(before.holders(), found.agentsOwn(before))));
        List<Holder> undecided = found.undecided(terms);
        run.commit(edit -> {
            edit.terms = terms;
            edit.pause = undelivered(edit.issued, undecided);
            edit.warnings.addAll(found.suspectServices());
            found.noteGaps(edit);
        });
        if (!undecided.isEmpty() || terms.holders().stream().anyMatch(each -> !each.equals(Holder.KEYTURN))) {
            return run.now();
        }
        if (!run.now().issued()) {
            return withNobodyToServe(run, List.of());
        }
        ResumeChange.begin(run, Resumption.AS_IT_IS);
        return RotationDriver.toEnd(run);
    }

    /** Makes no successor, since no holder is waiting for one. It stays open only for the places that are undecided. */
    static Rotation withNobodyToServe(RotationRun run, List<Holder> undecided) {
        // The revocation may have been interrupted before the token died.
        kill(run);
        run.commit(edit -> {
            edit.done = requireNonNullElse(edit.done, run.time());
            edit.pause = undecided.isEmpty() ? null : undelivered(false, undecided);
            edit.phase = undecided.isEmpty() ? Rotation.Phase.FINISHED : Rotation.Phase.ISSUE;
        });
        return run.now();
    }

    private static Pause undelivered(boolean issued, List<Holder> undecided) {
        return new Pause(
                ErrorCode.SUCCESSOR_UNDELIVERED,
                "the token is revoked, and "
                        + (issued ? "only Keyturn has its replacement" : "its holders have no new token yet"),
                "go on, to give the remembered holders and the agents' own a new token"
                        + (undecided.isEmpty()
                                ? ""
                                : ". These wait for your word, since any may be the leak: " + Holder.few(undecided)
                                        + ". Add or dismiss each"),
                undecided);
    }

    /** Keeps a secret that no token has now from coming back through any journal. */
    void bar(Secret secret) {
        around.preferences().update(draft -> {
            RotationRecords.revoke(draft, secret);
            Activity.add(
                    draft,
                    new Activity.Entry(
                            around.clock().instant(),
                            around.cluster().name(),
                            "secret-barred",
                            "Barred a secret that no token has from coming back",
                            null));
        });
        around.cluster()
                .claims()
                .markRevoked(RotationRecords.hashOf(secret), around.clock().instant());
    }

    /** Removes the token and tells colleagues. It may be repeated. */
    static void kill(RotationRun run) {
        if (!run.tokens.isRemoved(TokenSide.OLD)) {
            remove(run);
        }
        try {
            run.cluster()
                    .whole()
                    .claims()
                    .markRevoked(RotationRecords.hashOf(run.now().old().secret()), run.time());
        } catch (KeyturnException e) {
            LOG.log(Level.WARNING, "the revocation could not be published", e);
            run.warn("Colleagues could not be told, so a rollback on another workstation could bring the secret back: "
                    + e.getMessage() + ".");
        }
    }

    /** Secondaries get a moment to copy the successor: if they replicate with the leaked token, they would never learn of it. */
    private static void changeOver(RotationRun run) {
        TokenWithSecret successor = run.tokens.issue();
        Cancellation.never()
                .waitUntil(
                        run.pace().patience(),
                        () -> run.cluster().acl().resolve(successor.secret()).isPresent());
        try {
            new ReplicationWait(run.cluster(), REPLICATION, Cancellation.never()).await(successor);
        } catch (KeyturnException e) {
            LOG.log(Level.INFO, "the revocation does not wait for every server", e);
        }
        CredentialPlace.changeOver(run);
    }

    /** Notes the datacenters in which the token may still work, or that may have replicated with it. */
    private static void noteSurvivors(RotationRun run, boolean couldReplicate) {
        Map<String, String> left = new TreeMap<>();
        String remedy = ". If it replicated with this token, give the new token to agent@%s/SERVERS:replication";
        try {
            run.cluster()
                    .silentDatacenters()
                    .forEach(each -> left.put(each.source(), "the token may still work there: " + each.message()));
            Cancellation.never()
                    .waitUntil(
                            REPLICATION,
                            () -> run.tokens.stillHaving(TokenSide.OLD).isEmpty());
            run.tokens
                    .stillHaving(TokenSide.OLD)
                    .forEach(name -> left.put(name, "the token still works there" + remedy.formatted(name)));
            if (couldReplicate && left.isEmpty()) {
                new ReplicationProof(run)
                        .stopped(REPLICATION)
                        .forEach(name -> left.put(
                                name,
                                "it has stopped replicating, and learns of no further revocation"
                                        + remedy.formatted(name)));
            }
        } catch (KeyturnException e) {
            LOG.log(Level.WARNING, "the other datacenters could not be asked", e);
            left.put(
                    "the other datacenters",
                    "the token may still work there. One that has stopped replicating refuses Keyturn's new token too, and needs a replication token set by hand");
        }
        run.record(edit -> left.forEach((source, message) -> edit.unchecked.add(new NotChecked(source, message))));
    }

    private static void remove(RotationRun run) {
        if (run.cluster().credential().equals(run.now().old().secret())) {
            changeOver(run);
        }
        run.tokens.send(TokenSide.OLD);
        if (!Cancellation.never().waitUntil(run.pace().patience(), () -> run.tokens.isRemoved(TokenSide.OLD))) {
            throw new KeyturnException(
                    ErrorCode.NOT_REMOVED,
                    "Consul still has the token after its removal",
                    "check the servers' logs, and resume rotation " + run.now().id());
        }
    }
}
