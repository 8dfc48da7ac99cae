package dev.keyturn.rotation;

import static java.util.Objects.requireNonNullElse;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.ConsulCluster;
import dev.keyturn.consul.AclApi;
import dev.keyturn.consul.AclToken;
import dev.keyturn.consul.Permission;
import dev.keyturn.consul.WholeToken;
import dev.keyturn.tokens.Holder;
import dev.keyturn.tokens.ListedToken;
import dev.keyturn.tokens.Mark;
import dev.keyturn.tokens.TokenList;
import dev.keyturn.tokens.TokenNote;
import dev.keyturn.tokens.TokenNotes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Stream;

/** Kills a leaked token first, and keeps what is needed for a successor. It waits for no node and knows no blocker. */
final class Revocation {
    private static final Logger LOG = Logger.getLogger(Revocation.class.getName());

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
                        "unknown-token",
                        "no token of " + String.join(" or ", cluster.datacenters()) + " has that secret",
                        cluster.silentDatacenters().isEmpty()
                                ? "it is dead already, or belongs to another cluster"
                                : "it may be a local token of "
                                        + cluster.silentDatacenters().get(0).source() + ", which does not answer"));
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
                false,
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
        try {
            cluster.claims().markRevoked(RotationRecords.hashOf(leak.token().secret()), run.time());
        } catch (KeyturnException e) {
            LOG.log(Level.WARNING, "the revocation could not be published", e);
            run.warn("Colleagues could not be told, so a rollback on another workstation could bring the secret back: "
                    + e.getMessage() + ".");
        }
        Findings unused = new Findings();
        List<Delivery> owed = run.now().issued()
                ? new Planner(run.around).expand(holders, leak.token(), Secret.of(""), unused)
                : List.of();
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

    /** It may be repeated. */
    static void kill(Run run) {
        TokenLife life = new TokenLife(run);
        if (life.isRemoved(Side.OLD)) {
            return;
        }
        if (run.cluster().credential().equals(run.now().old().secret())) {
            Secret successor = life.issue().secret();
            Cancellation.never()
                    .waitUntil(
                            run.pace().patience(),
                            () -> run.cluster().acl().resolve(successor).isPresent());
            CredentialPlace.changeOver(run);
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
        if (listed.is(Mark.ANONYMOUS) || listed.is(Mark.RETIRED)) {
            throw new KeyturnException(
                    listed.is(Mark.RETIRED) ? "retired-token" : "anonymous-token",
                    listed.is(Mark.RETIRED)
                            ? "that token has no grants left, and must stay so that Consul does not re-create it"
                            : "the anonymous token cannot be deleted",
                    listed.is(Mark.RETIRED) ? "" : "change its policies instead");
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
                initial && !cluster.isFederated(),
                warnings);
    }

    private Optional<Leak> inJournals(Predicate<WholeToken> wanted) {
        return around.preferences().get(RotationRecords.SECTION).all().stream()
                .filter(each -> each.cluster().equals(cluster.name()))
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
                                List.of("It works no longer. Revoking it keeps rotation " + each.id()
                                        + " from bringing it back."))))
                .findFirst();
    }

    private TokenList list(ConsulCluster view) {
        return TokenList.read(view, around.preferences().get(TokenNotes.SECTION));
    }
}
