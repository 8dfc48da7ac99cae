package dev.keyturn.rotation;

import static java.util.Objects.requireNonNullElse;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Secret;
import dev.keyturn.base.Unchecked;
import dev.keyturn.cluster.ConsulCluster;
import dev.keyturn.cluster.Replicas;
import dev.keyturn.consul.AclApi;
import dev.keyturn.consul.AclToken;
import dev.keyturn.consul.Permission;
import dev.keyturn.consul.WholeToken;
import dev.keyturn.procedure.Activity;
import dev.keyturn.tokens.Holder;
import dev.keyturn.tokens.ListedToken;
import dev.keyturn.tokens.Mark;
import dev.keyturn.tokens.TokenList;
import dev.keyturn.tokens.TokenNote;
import dev.keyturn.tokens.TokenNotes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Stream;

/** Kills a leaked token first, and keeps what is needed for a successor. It waits for no node and knows no blocker. */
final class Revocation {
    private static final Logger LOG = Logger.getLogger(Revocation.class.getName());

    private static final Duration REPLICATION = Duration.ofSeconds(5);

    private final Surroundings around;
    private final ConsulCluster cluster;

    Revocation(Surroundings around) {
        this.around = around;
        this.cluster = around.cluster();
    }

    /** The other datacenters are asked only if this one does not have it, since one of them may be slow to fail. */
    Leak byName(String typed) {
        ListedToken listed;
        try {
            listed = list(cluster.only("")).choose(typed);
        } catch (KeyturnException e) {
            if (!e.code().equals("unknown-token")) {
                throw e;
            }
            Optional<Leak> former = inJournals(token -> token.accessor().equalsIgnoreCase(typed.strip()));
            if (former.isPresent()
                    && list(cluster).find(former.get().token().accessor()).isEmpty()) {
                return former.get();
            }
            listed = list(cluster).choose(typed);
        }
        return of(listed);
    }

    Leak bySecret(Secret secret) {
        Optional<AclToken> here = cluster.only("").acl().current(secret);
        if (here.isPresent()) {
            return of(list(cluster.only("")).choose(here.get().accessor()));
        }
        return cluster.datacenters().stream()
                .skip(1)
                .flatMap(name -> cluster.only(name).acl().current(secret).stream())
                .findFirst()
                .map(token -> of(list(cluster).choose(token.accessor())))
                .or(() -> inJournals(token -> token.secret().equals(secret)))
                .orElseThrow(() -> new KeyturnException(
                        Leaks.UNKNOWN,
                        "no token of " + String.join(" or ", cluster.datacenters()) + " has that secret",
                        cluster.silentDatacenters().isEmpty()
                                ? "it is dead already, or belongs to another cluster"
                                : "it may be a local token of "
                                        + cluster.silentDatacenters().get(0).source()
                                        + ", which does not answer; repeat this once it does"));
    }

    /** Returns the record, which is finished unless Keyturn itself needed the successor and other holders still do. */
    Rotation carryOut(String id, Leak leak, RotationListener listener) {
        RotationRecords records = around.preferences().get(RotationRecords.SECTION);
        List<Holder> holders = Stream.concat(
                        leak.note().holders().stream(),
                        Stream.of(Holder.KEYTURN)
                                .filter(each ->
                                        Planner.isOwn(around, leak.token().secret())))
                .toList();
        Terms terms = new Terms(
                cluster.identity(),
                holders,
                Duration.ZERO,
                Set.of(),
                leak.emptied(),
                leak.initial()
                        && holders.stream()
                                .anyMatch(holder -> Planner.isOpaque(holder) || holder.kind() == Holder.Kind.FILE),
                leak.note(),
                leak.datacenter(),
                null,
                true);
        Run run = new Run(
                around,
                Rotation.begin(
                        id,
                        leak.cluster(),
                        terms,
                        leak.token(),
                        List.of(),
                        around.clock().instant()),
                listener,
                Cancellation.never());
        boolean succeeded = !leak.live()
                || records.unfinishedInvolving(leak.token().accessor()).isPresent();
        run.commit(
                edit -> edit.warnings.addAll(leak.warnings()),
                run.activity(
                                "token-revoked",
                                "Revoked " + run.now().quotedTitle() + ", "
                                        + leak.token().accessor())
                        .andThen(draft -> draft.change(
                                RotationRecords.SECTION,
                                all -> all.revoking(leak.token().secret()))));
        kill(run);
        if (holders.contains(Holder.KEYTURN) && !succeeded && !run.now().issued()) {
            changeOver(run);
        }
        if (leak.live()) {
            noteSurvivors(run, leak.writesAcls());
        }
        List<Delivery> owed = run.now().issued() ? deliveriesFor(run) : List.of();
        run.commit(edit -> {
            edit.deliveries.addAll(owed);
            edit.done = run.time();
            if (edit.issued) {
                edit.pause = new Pause(
                        Pause.REVOKED,
                        "the token is revoked, and only Keyturn has its successor",
                        "resume to hand that to the other holders");
            } else {
                edit.phase = Rotation.Phase.FINISHED;
            }
            if (succeeded && !edit.issued) {
                edit.eraseSecrets();
            }
        });
        return owed.size() == 1 ? resumed(run) : run.now();
    }

    /** Keeps a secret that no token has now from coming back through any journal. */
    void bar(Secret secret) {
        around.preferences().update(draft -> {
            draft.change(RotationRecords.SECTION, all -> all.revoking(secret));
            Activity.add(
                    draft,
                    new Activity.Entry(
                            around.clock().instant(),
                            cluster.name(),
                            "secret-barred",
                            "Barred a secret that no token has from coming back",
                            null));
        });
        cluster.claims()
                .markRevoked(RotationRecords.hashOf(secret), around.clock().instant());
    }

    /** It may be repeated. */
    static void kill(Run run) {
        TokenLife life = new TokenLife(run);
        if (!life.isRemoved(Side.OLD)) {
            remove(run, life);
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
    private static void changeOver(Run run) {
        WholeToken successor = new TokenLife(run).issue();
        Cancellation.never()
                .waitUntil(
                        run.pace().patience(),
                        () -> run.cluster().acl().resolve(successor.secret()).isPresent());
        try {
            new Replicas(run.cluster(), REPLICATION, Cancellation.never()).await(successor);
        } catch (KeyturnException e) {
            LOG.log(Level.INFO, "the revocation does not wait for every server", e);
        }
        CredentialPlace.changeOver(run);
    }

    /** The datacenters in which the token may still work, or that may have replicated with it. */
    private static void noteSurvivors(Run run, boolean couldReplicate) {
        TokenLife life = new TokenLife(run);
        Map<String, String> left = new TreeMap<>();
        String remedy = ". If it replicated with this token, give the successor to agent@%s/SERVERS:replication";
        try {
            run.cluster()
                    .silentDatacenters()
                    .forEach(each -> left.put(each.source(), "the token may still work there: " + each.message()));
            Cancellation.never()
                    .waitUntil(REPLICATION, () -> life.stillHaving(Side.OLD).isEmpty());
            life.stillHaving(Side.OLD)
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
        run.record(edit -> left.forEach((source, message) -> edit.unchecked.add(new Unchecked(source, message))));
    }

    /** None if they cannot be told now. A resume then tries again. */
    private static List<Delivery> deliveriesFor(Run run) {
        try {
            Findings findings = new Findings();
            List<Delivery> all = new Planner(run.around)
                    .expand(run.now().terms().holders(), run.now().old(), Secret.of(""), findings);
            return findings.blockers.stream().anyMatch(each -> each.code() == Blocker.Code.UNKNOWN_NODE)
                    ? List.of()
                    : all;
        } catch (KeyturnException e) {
            LOG.log(Level.WARNING, "the holders could not be looked up", e);
            return List.of();
        }
    }

    private static void remove(Run run, TokenLife life) {
        if (run.cluster().credential().equals(run.now().old().secret())) {
            changeOver(run);
        }
        life.send(Side.OLD);
        if (!Cancellation.never().waitUntil(run.pace().patience(), () -> life.isRemoved(Side.OLD))) {
            throw new KeyturnException(
                    "not-removed",
                    "Consul still has the token after its removal",
                    "check the servers' logs, and resume rotation " + run.now().id());
        }
    }

    private static Rotation resumed(Run run) {
        run.commit(edit -> edit.pause = null);
        return Drive.toEnd(run);
    }

    private Leak of(ListedToken listed) {
        if (listed.is(Mark.ANONYMOUS)) {
            throw new KeyturnException(
                    "anonymous-token", "the anonymous token cannot be deleted", "change its policies instead");
        }
        AclApi acl = cluster.only(requireNonNullElse(listed.datacenter(), "")).acl();
        WholeToken token = acl.token(listed.accessor())
                .orElseThrow(() -> new KeyturnException("unknown-token", "the token has just been deleted", ""));
        if (token.secret().isEmpty()) {
            throw new KeyturnException(
                    "keyturn-lacks-rights",
                    "Keyturn's token lacks acl:write",
                    "connect with a token whose policy has acl = \"write\"");
        }
        if (listed.is(Mark.RETIRED)) {
            return new Leak(
                    cluster.name(),
                    token,
                    listed.datacenter(),
                    TokenNote.NONE,
                    false,
                    false,
                    true,
                    true,
                    true,
                    List.of(
                            "It has no grants left, and stays so that Consul does not re-create it. Revoking it keeps any rollback from giving them back."));
        }
        boolean own = token.secret().equals(cluster.credential());
        if (own && (cluster.saved().tokenCommand() != null || listed.isBeyondRotation())) {
            throw new KeyturnException(
                    "would-lock-out",
                    "Keyturn signs in with that token, and could not keep a successor",
                    "give it another first ('keyturn cluster adopt' makes one), then revoke this");
        }
        List<String> warnings = new ArrayList<>();
        boolean initial = listed.is(Mark.INITIAL_MANAGEMENT);
        if (initial) {
            warnings.add(
                    cluster.isFederated()
                            ? "Consul re-creates this token at its next election, until no server's configuration names it: take it out there now. It is deleted and not emptied, because a secondary that replicates with an emptied token erases its config entries."
                            : "This is the initial management token, which Consul would re-create. It stays, with no grants.");
        }
        around.preferences()
                .get(RotationRecords.SECTION)
                .unfinishedInvolving(token.accessor())
                .ifPresent(other -> warnings.add("It is part of rotation " + other.id() + ". "
                        + (other.outgoing() == (other.old().accessor().equals(token.accessor()) ? Side.OLD : Side.NEW)
                                ? "Resume that"
                                : "Roll that back")
                        + " to give its holders a token that works."));
        return new Leak(
                cluster.name(),
                token,
                listed.datacenter(),
                token.token().created().map(listed.note()::bornAt).orElse(listed.note()),
                true,
                own,
                !acl.allowedOrAll(token.secret(), List.of(Permission.write("acl", "")))
                        .isEmpty(),
                initial,
                initial && !cluster.isFederated(),
                warnings);
    }

    /** A local token of a datacenter that does not answer is left out, since it may well be alive. */
    private Optional<Leak> inJournals(Predicate<WholeToken> wanted) {
        return around.preferences().get(RotationRecords.SECTION).all().stream()
                .filter(each -> each.cluster().equals(cluster.name())
                        && (each.terms().datacenter() == null
                                || cluster.datacenters().contains(each.terms().datacenter())))
                .flatMap(each -> Stream.of(each.old(), each.successor())
                        .filter(token -> !token.secret().isEmpty() && wanted.test(token))
                        .map(token -> new Leak(
                                cluster.name(),
                                token,
                                each.terms().datacenter(),
                                TokenNote.NONE,
                                false,
                                false,
                                token.token().isManagement(),
                                false,
                                false,
                                List.of("It works no longer. Revoking it keeps rotation " + each.id()
                                        + " from bringing it back."))))
                .findFirst();
    }

    private TokenList list(ConsulCluster view) {
        return TokenList.read(view, around.preferences().get(TokenNotes.SECTION));
    }
}
