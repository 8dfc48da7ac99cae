package dev.keyturn.token.audit;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import dev.keyturn.base.Durations;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.file.InputFiles;
import dev.keyturn.consul.acl.AclApi;
import dev.keyturn.consul.acl.AclToken;
import dev.keyturn.consul.acl.Grant;
import dev.keyturn.consul.acl.TokenWithSecret;
import dev.keyturn.consul.client.ConsulCall;
import dev.keyturn.consul.client.Permission;
import dev.keyturn.token.audit.AuditFinding.Code;
import dev.keyturn.token.audit.AuditFinding.Severity;
import dev.keyturn.token.audit.TokenTask.Action;
import dev.keyturn.token.delivery.Places;
import dev.keyturn.token.delivery.PlanFindings;
import dev.keyturn.token.edit.AnonymousPolicy;
import dev.keyturn.token.holder.AgentHolder;
import dev.keyturn.token.holder.FileHolder;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.holder.KvHolder;
import dev.keyturn.token.holder.ManualHolder;
import dev.keyturn.token.holder.ProcessHolder;
import dev.keyturn.token.inventory.ListedToken;
import dev.keyturn.token.inventory.TokenList;
import dev.keyturn.token.inventory.TokenMark;
import dev.keyturn.token.inventory.TokenNotes;
import dev.keyturn.token.journal.Delivery;
import dev.keyturn.token.journal.RotationContext;
import dev.keyturn.token.plan.HolderChecks;
import dev.keyturn.token.search.HolderSearch;
import dev.keyturn.token.search.TokenMap;
import dev.keyturn.token.search.TokenScan;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Judges a cluster's tokens by a fresh map. It changes nothing on the cluster. */
public final class TokenAudit {
    /** This age counts where no maximum has been set. */
    private static final Duration USUAL_MAX_AGE = Duration.ofDays(90);

    private static final int SHARED_FROM = 3;
    private static final int WIDELY_SHARED_FROM = 10;

    private static final Pattern WRITES = Pattern.compile("[=:]\\s*\"write\"");

    private final RotationContext around;
    private final TokenMap map;
    private final TokenList tokens;
    private final List<AuditFinding> findings = new ArrayList<>();

    /** Holds the findings, the worst first, and what the search could not read. */
    public record Report(List<AuditFinding> findings, List<NotChecked> unchecked) {}

    private TokenAudit(RotationContext around) {
        TokenNotes notes = TokenNotes.read(around.preferences());
        this.around = around;
        this.map = TokenScan.run(around.search(), around.clock().instant()).withRemembered(notes);
        this.tokens = TokenList.read(around.cluster(), notes);
    }

    public static Report run(RotationContext around) {
        TokenAudit audit = new TokenAudit(around);
        Map<String, List<TokenMap.Entry>> byAccessor = audit.map.byAccessor();
        for (ListedToken token : audit.tokens.all()) {
            if (token.is(TokenMark.ANONYMOUS)) {
                audit.anonymous(token);
            } else if (!token.is(TokenMark.RETIRED)) {
                audit.ofToken(token, byAccessor.containsKey(token.accessor()));
                audit.ofHolders(token, byAccessor.getOrDefault(token.accessor(), List.of()));
            }
        }
        audit.map.stale().forEach(audit::stale);
        audit.findings.sort(Comparator.comparing(AuditFinding::severity).thenComparing(AuditFinding::code));
        return new Report(List.copyOf(audit.findings), audit.map.unchecked());
    }

    /** Vault and a login take their own tokens back, so nobody has to rotate or retire those. */
    public static boolean isOurs(ListedToken token) {
        return !token.isBeyondRotation() && !token.is(TokenMark.VAULT);
    }

    public static boolean isOverdue(ListedToken token, Instant now) {
        return isOurs(token) && token.isOlderThan(maxAgeOf(token), now);
    }

    public static Duration maxAgeOf(ListedToken token) {
        return requireNonNullElse(token.maxAge(), USUAL_MAX_AGE);
    }

    private void ofToken(ListedToken token, boolean held) {
        String accessor = token.accessor();
        boolean ours = isOurs(token);
        if (token.is(TokenMark.MANAGEMENT)) {
            boolean needed = token.is(TokenMark.OWN) || token.is(TokenMark.INITIAL_MANAGEMENT);
            add(
                    token,
                    Code.MANAGEMENT,
                    needed ? Severity.INFO : Severity.WARNING,
                    "it can do anything in the cluster",
                    !ours
                            ? "give the Vault role or the login that issues such tokens fewer grants, and then revoke this one"
                            : needed
                                    ? "keep its holders few, and rotate it often"
                                    : "give its replacement only the grants that its holders need",
                    ours
                            ? TokenTask.of(needed ? Action.ROTATE : Action.NARROW, accessor)
                            : TokenTask.of(Action.REVOKE, accessor));
        }
        Duration limit = maxAgeOf(token);
        if (isOverdue(token, map.time())) {
            add(
                    token,
                    Code.OVERDUE,
                    Severity.WARNING,
                    "it is "
                            + Durations.roughly(Duration.between(token.created().orElseThrow(), map.time()))
                            + " old, and " + (token.maxAge() == null ? "the usual" : "its") + " maximum is "
                            + Durations.roughly(limit),
                    "rotate it",
                    TokenTask.of(Action.ROTATE, accessor));
        }
        if (ours && token.token().grants().isEmpty()) {
            add(
                    token,
                    Code.NO_GRANTS,
                    Severity.WARNING,
                    "it has no grants, so it can do no more than the default policy allows anyone",
                    held ? "give its replacement the grants that its holders need" : "retire it",
                    TokenTask.of(held ? Action.NARROW : Action.RETIRE, accessor));
        }
        if (ours && !held) {
            // A management token that no machine has is often the one in the safe.
            boolean kept = token.is(TokenMark.MANAGEMENT);
            add(
                    token,
                    Code.NO_HOLDER_FOUND,
                    Severity.WARNING,
                    "no holder is remembered, and none was found"
                            + (map.unchecked().isEmpty() ? "" : " in the places that could be searched"),
                    kept ? "say where it is kept, or retire it" : "retire it on trial, or say where it is kept",
                    kept
                            ? TokenTask.of(Action.ADD_HOLDER, accessor, Holder.manual("WHERE"))
                            : TokenTask.of(Action.RETIRE, accessor));
        }
    }

    private void ofHolders(ListedToken token, List<TokenMap.Entry> entries) {
        List<TokenMap.Entry> found = entries.stream()
                .filter(entry -> entry.basis() == HolderSearch.Basis.FOUND)
                .toList();
        found.forEach(entry -> exposed(token, entry));
        shared(
                token,
                found.stream()
                        .map(TokenMap.Entry::holder)
                        .filter(holder -> !holder.nodes().isEmpty() && !(holder instanceof ProcessHolder))
                        .toList());
        lost(token, found.stream().map(TokenMap.Entry::holder).collect(toSet()));
    }

    private void exposed(ListedToken token, TokenMap.Entry entry) {
        Holder holder = entry.holder();
        String where = "its secret is in " + holder + ", and ";
        Severity severity = token.is(TokenMark.MANAGEMENT) ? Severity.CRITICAL : Severity.WARNING;
        if (holder instanceof KvHolder key && isOpenToAll(key)) {
            add(
                    holder,
                    token,
                    Code.READABLE_BY_OTHERS,
                    Severity.CRITICAL,
                    where + "a request with no token can read the key",
                    "take that right from the anonymous token, and then rotate this one",
                    TokenTask.of(Action.HIDE_KEY, AclToken.ANONYMOUS, holder));
        } else if (holder instanceof FileHolder && !entry.exposure().isEmpty()) {
            add(
                    holder,
                    token,
                    Code.READABLE_BY_OTHERS,
                    severity,
                    where + entry.exposure(),
                    "make the file private, and then rotate the token",
                    TokenTask.of(Action.MAKE_PRIVATE, token.accessor(), holder));
        } else if (!entry.exposure().isEmpty()) {
            // Only a person knows how the program takes a token from a file. A rotation before that would expose the
            // next secret too.
            Holder step = Holder.once(
                    holder instanceof ProcessHolder
                            ? "restart " + entry.program() + " on " + nodeOf(holder)
                                    + " with the token in a private file, not in its arguments"
                            : "move the token from " + holder.argument() + " to a private file");
            add(
                    holder,
                    token,
                    Code.READABLE_BY_OTHERS,
                    severity,
                    where + entry.exposure(),
                    "give the program its token in a private file instead, and then rotate it",
                    TokenTask.of(Action.DELIVER, token.accessor(), step));
        }
    }

    private static String nodeOf(Holder holder) {
        return holder.nodes().get(0).text();
    }

    private void shared(ListedToken token, List<Holder> onNodes) {
        Map<String, List<Holder>> byNode =
                onNodes.stream().collect(Collectors.groupingBy(TokenAudit::nodeOf, TreeMap::new, Collectors.toList()));
        if (byNode.size() >= SHARED_FROM) {
            String first = byNode.keySet().iterator().next();
            add(
                    token,
                    Code.WIDELY_SHARED,
                    byNode.size() >= WIDELY_SHARED_FROM ? Severity.WARNING : Severity.INFO,
                    "it is on " + byNode.size() + " nodes, so a leak on one takes a rotation on all: "
                            + PlainText.few(byNode.keySet()),
                    "give each node a token of its own, beginning with " + first,
                    new TokenTask(
                            Action.SPLIT,
                            token.accessor(),
                            requireNonNull(byNode.get(first)),
                            token.token().grants(),
                            token.token().title() + " on " + first));
        }
    }

    /** Looks at the remembered holders that the search has not found, unless it has listed them as stale. */
    private void lost(ListedToken token, Set<Holder> found) {
        List<Holder> unseen = token.note().holders().stream()
                .filter(holder -> !found.contains(holder) && (holder.isContent() || holder instanceof AgentHolder))
                .toList();
        if (unseen.isEmpty()) {
            return;
        }
        HolderChecks checks = new HolderChecks(around.of(token.token(), token.datacenter()));
        TokenWithSecret whole = token.whole(around.cluster());
        for (Holder holder : unseen) {
            List<Delivery> places = checks.expandKnown(List.of(holder), whole, new PlanFindings()).stream()
                    .filter(place -> !found.contains(place.holder())
                            && map.stale().stream()
                                    .noneMatch(stale -> stale.holder().equals(place.holder())))
                    .toList();
            for (Holder place : new Places(checks.around()).without(whole.secret(), places)) {
                add(
                        place,
                        token,
                        Code.STALE_HOLDER,
                        Severity.WARNING,
                        place + " is remembered as its holder, and does not have it",
                        "forget that holder, or deliver the token there",
                        place.equals(holder)
                                ? TokenTask.of(Action.REMOVE_HOLDER, token.accessor(), holder)
                                : TokenTask.of(Action.DELIVER, token.accessor(), place));
            }
        }
    }

    private void stale(TokenMap.Stale stale) {
        Holder holder = stale.holder();
        List<ListedToken> remembering = tokens.all().stream()
                .filter(token -> token.note().holders().contains(holder))
                .toList();
        ListedToken token = remembering.size() == 1 ? remembering.get(0) : null;
        boolean servable = !(holder instanceof ProcessHolder) && !(holder instanceof ManualHolder);
        add(
                holder,
                token,
                Code.STALE_HOLDER,
                Severity.WARNING,
                "the secret in " + holder + " is stale: " + stale.evidence(),
                servable
                        ? "deliver the token that it is meant to have, or take the setting out"
                        : "start it again with a token that works, whose secret a delivery gives you",
                TokenTask.mending(holder, token == null ? null : token.accessor()));
    }

    private void anonymous(ListedToken token) {
        AclApi acl = around.cluster().only("").acl();
        List<Grant> writing = token.token().grants().stream()
                .filter(grant -> (grant.kind() == Grant.Kind.ROLE ? acl.grantsOfRole(grant) : List.of(grant))
                        .stream().anyMatch(each -> writes(acl, each)))
                .toList();
        List<Grant> outdated = token.token().grants().stream()
                .filter(grant ->
                        AnonymousPolicy.READ_ONLY.is(grant) && !AnonymousPolicy.isDefaultAllow(around.cluster()))
                .toList();
        if (!outdated.isEmpty()) {
            add(
                    token,
                    Code.READABLE_BY_OTHERS,
                    Severity.CRITICAL,
                    "the default policy denies now, but " + AnonymousPolicy.READ_ONLY.name()
                            + " lets a request with no token read every key and service",
                    "take that policy from the anonymous token, once the agents have a token for DNS",
                    new TokenTask(Action.REMOVE_GRANT, token.accessor(), List.of(), outdated, ""));
        }
        if (!writing.isEmpty()) {
            add(
                    token,
                    Code.ANONYMOUS_CAN_WRITE,
                    Severity.CRITICAL,
                    "a request with no token can write, through " + PlainText.few(writing, Grant::label),
                    "take that from the anonymous token",
                    new TokenTask(Action.REMOVE_GRANT, token.accessor(), List.of(), writing, ""));
        } else if (around.cluster().acl().allowsAnyone(Permission.write("key", ConsulCall.OWN_PROBE))) {
            add(
                    token,
                    Code.ANONYMOUS_CAN_WRITE,
                    Severity.CRITICAL,
                    "a request with no token can write, since the default policy allows whatever no rule denies",
                    "make the anonymous token read-only; then set acl.default_policy to deny on every agent, once all clients have tokens",
                    TokenTask.of(Action.READ_ONLY, token.accessor()));
        }
    }

    /** An identity writes its own service or node. Of the templates, only the one for DNS just reads. */
    private static boolean writes(AclApi acl, Grant grant) {
        return grant.kind() == Grant.Kind.POLICY
                ? acl.rules(grant)
                        .filter(rules -> WRITES.matcher(InputFiles.withoutComments(rules))
                                .find())
                        .isPresent()
                : !grant.name().equals("builtin/dns");
    }

    private boolean isOpenToAll(KvHolder key) {
        return around.cluster().acl().allowsAnyone(Permission.read("key", key.argument()));
    }

    private void add(
            @Nullable ListedToken token, Code code, Severity severity, String message, String advice, TokenTask task) {
        findings.add(new AuditFinding(token, code, severity, message, advice, task, null));
    }

    private void add(
            Holder place,
            @Nullable ListedToken token,
            Code code,
            Severity severity,
            String message,
            String advice,
            TokenTask task) {
        findings.add(new AuditFinding(token, code, severity, message, advice, task, place));
    }
}
