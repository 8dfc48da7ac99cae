package dev.keyturn.token.rotation;

import static java.util.Objects.requireNonNullElse;

import dev.keyturn.base.Deadline;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Secret;
import dev.keyturn.base.Threads;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.consul.acl.AclApi;
import dev.keyturn.consul.acl.AclToken;
import dev.keyturn.consul.acl.TokenWithSecret;
import dev.keyturn.consul.client.Permission;
import dev.keyturn.consul.config.AgentSlot;
import dev.keyturn.net.FanOut;
import dev.keyturn.procedure.model.State;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.inventory.ListedToken;
import dev.keyturn.token.inventory.TokenList;
import dev.keyturn.token.inventory.TokenMark;
import dev.keyturn.token.inventory.TokenNote;
import dev.keyturn.token.inventory.TokenNotes;
import dev.keyturn.token.journal.Rotation;
import dev.keyturn.token.journal.RotationContext;
import dev.keyturn.token.plan.TokenChecks;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Finds a leaked token, and says what revoking it would mean. It changes nothing. */
record LeakSearch(RotationContext around, ConsulCluster cluster) {
    /** This is the longest that agents may hold up a revocation. */
    private static final Duration GLANCE_AT_AGENTS = Duration.ofSeconds(2);

    LeakSearch(RotationContext around) {
        this(around, around.cluster());
    }

    /** The other datacenters are asked only if this one does not have it, since one of them may be slow to fail. */
    Leak byName(String typed) {
        ListedToken listed;
        try {
            listed = list(cluster.only("")).choose(typed);
        } catch (KeyturnException e) {
            if (e.code() != ErrorCode.UNKNOWN_TOKEN) {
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
                        ErrorCode.UNKNOWN_TOKEN,
                        "no token of " + String.join(" or ", cluster.datacenters()) + " has that secret",
                        cluster.silentDatacenters().isEmpty()
                                ? "it is dead already, or belongs to another cluster"
                                : "it may be a local token of "
                                        + cluster.silentDatacenters().get(0).source()
                                        + ", which does not answer; repeat this once it does"));
    }

    private Leak of(ListedToken listed) {
        if (listed.is(TokenMark.ANONYMOUS)) {
            throw new KeyturnException(
                    ErrorCode.ANONYMOUS_TOKEN, "the anonymous token cannot be deleted", "change its policies instead");
        }
        AclApi acl = cluster.only(requireNonNullElse(listed.datacenter(), "")).acl();
        TokenWithSecret token = acl.token(listed.accessor())
                .orElseThrow(
                        () -> new KeyturnException(ErrorCode.UNKNOWN_TOKEN, "the token has just been deleted", ""));
        if (token.secret().isEmpty()) {
            throw TokenChecks.NO_ACL_WRITE.asFailure();
        }
        if (listed.is(TokenMark.RETIRED)) {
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
                    List.of(),
                    List.of(
                            "It has no grants left, and stays so that Consul does not re-create it. Revoking it keeps any rollback from giving them back."));
        }
        boolean own = token.secret().equals(cluster.credential());
        if (own && (cluster.saved().tokenCommand() != null || listed.isBeyondRotation())) {
            throw new KeyturnException(
                    ErrorCode.WOULD_LOCK_OUT,
                    "Keyturn signs in with that token, and could not keep a new token",
                    "give it another first ('keyturn cluster adopt' makes one), then revoke this");
        }
        List<String> warnings = new ArrayList<>();
        boolean initial = listed.is(TokenMark.INITIAL_MANAGEMENT);
        if (initial) {
            warnings.add(
                    cluster.isFederated()
                            ? "Consul re-creates this token at its next election, until no server's configuration names it: take it out there now. It is deleted and not emptied, because a secondary that replicates with an emptied token erases its config entries."
                            : "This is the initial management token, which Consul would re-create. It stays, with no grants.");
        }
        around.records()
                .unfinishedInvolving(token.accessor())
                .ifPresent(other -> warnings.add(adviceOn(other, token.accessor())));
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
                defaultSlots(listed),
                warnings);
    }

    private static String adviceOn(Rotation other, String accessor) {
        String part = "It is part of rotation " + other.id();
        if (other.hasMovedHoldersFrom(accessor)) {
            return part + ", whose holders were given their next token. "
                    + (other.state() == State.WAITING ? "End its wait" : "Resume it")
                    + " now, which checks that they still have it: keyturn rotation "
                    + (other.state() == State.WAITING ? "approve " : "resume ") + other.id();
        }
        return part + ". "
                + (other.token(other.outgoing()).accessor().equals(accessor) ? "Resume that" : "Roll that back")
                + " to give its holders a token that works.";
    }
    /** An agent that is too slow for this is found afterwards, as one whose default token is dead. */
    private List<Holder> defaultSlots(ListedToken listed) {
        ConsulCluster scope = listed.scope(cluster);
        Set<String> holding = new ConcurrentSkipListSet<>();
        Deadline end = Deadline.after(GLANCE_AT_AGENTS);
        Consumer<Node> ask = node -> {
            if (!end.hasPassed()
                    && scope.agentIfReachable(node)
                            .flatMap(agent -> agent.api().defaultToken())
                            .filter(token -> token.accessor().equals(listed.accessor()))
                            .isPresent()) {
                holding.add(node.name());
            }
        };
        CompletableFuture.runAsync(
                        () -> FanOut.forEach(scope.nodes(), ask), work -> Threads.start("default-slots", work))
                .handle((done, failure) -> true)
                .completeOnTimeout(false, GLANCE_AT_AGENTS.toMillis(), TimeUnit.MILLISECONDS)
                .join();
        return holding.stream()
                .map(node -> Holder.agent(node, AgentSlot.DEFAULT))
                .toList();
    }

    /** A local token of a datacenter that does not answer is left out, since it may well be alive. */
    private Optional<Leak> inJournals(Predicate<TokenWithSecret> wanted) {
        return around.records().all().stream()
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
                                List.of(),
                                List.of("It works no longer. Revoking it keeps rotation " + each.id()
                                        + " from bringing it back."))))
                .findFirst();
    }

    private TokenList list(ConsulCluster view) {
        return TokenList.read(view, TokenNotes.read(around.preferences()));
    }
}
