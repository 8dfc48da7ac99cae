package dev.keyturn.app.clusters;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import dev.keyturn.activity.Activity;
import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Cancellation;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.cluster.live.ReplicationWait;
import dev.keyturn.cluster.saved.ConsulSection;
import dev.keyturn.cluster.saved.SavedConsul;
import dev.keyturn.consul.acl.AclApi;
import dev.keyturn.consul.acl.AclToken;
import dev.keyturn.consul.acl.TokenWithSecret;
import dev.keyturn.consul.client.Permission;
import dev.keyturn.pki.file.Certificates;
import dev.keyturn.procedure.Procedure;
import dev.keyturn.procedure.ShortProcedure;
import dev.keyturn.store.Preferences;
import dev.keyturn.store.Transaction;
import dev.keyturn.token.inventory.OwnTokenRecords;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Mints, rotates and deletes Keyturn's own two tokens. They have no holder but the preferences. Every step may be repeated. */
public record OwnTokenRotation(
        ConsulCluster cluster, Preferences preferences, String who, Clock clock, Duration patience) {
    public static final Duration ROTATED_AFTER = Duration.ofDays(7);

    private static final List<Permission> FOR_CLIENTS =
            List.of(Permission.write("agent", ""), Permission.read("node", ""), Permission.read("service", ""));

    /** Whether the tokens are a week old, or their last change was interrupted. It asks no server. */
    public static boolean isDue(OwnTokenRecords.Adoption adoption, Instant now) {
        return adoption.since() != null
                && (!adoption.pending().isEmpty()
                        || !adoption.retired().isEmpty()
                        || !adoption.since().plus(ROTATED_AFTER).isAfter(now));
    }

    /** Changes to a new pair, and deletes the last. The token that was pasted is only forgotten. */
    public void mint(boolean onlyIfDue) {
        alone().run(() -> {
            Optional<OwnTokenRecords.Adoption> present = adoption();
            if (onlyIfDue
                    && present.filter(each -> isDue(each, clock.instant())).isEmpty()) {
                return false;
            }
            if (!onlyIfDue
                    || present.filter(each ->
                                    each.pending().isEmpty() && !each.retired().isEmpty())
                            .isEmpty()) {
                cluster.requireServersAtAddresses();
                changeOver(present.filter(each -> !each.pending().isEmpty()).orElseGet(() -> announce(present)));
            }
            OwnTokenRecords.Adoption done = adoption().orElseThrow();
            done.retired().forEach(cluster.acl()::delete);
            preferences.update(draft ->
                    keep(draft, new OwnTokenRecords.Adoption(done.description(), done.since(), List.of(), List.of())));
            return true;
        });
    }

    /** The accessors of those of these secrets that Keyturn minted, and that no other saved cluster has. */
    public List<String> mintedAmong(List<Secret> secrets) {
        Set<Secret> elsewhere = preferences.get(ConsulSection.SECTION).all().stream()
                .filter(other -> !other.name().equals(cluster.name()))
                .flatMap(other -> secretsOf(other).stream())
                .collect(toSet());
        return adoption().stream()
                .flatMap(adoption ->
                        minted(
                                        adoption,
                                        secrets.stream()
                                                .filter(secret -> !elsewhere.contains(secret))
                                                .toList())
                                .stream()
                                .filter(accessor -> adoption.since() != null
                                        || adoption.retired().contains(accessor)))
                .toList();
    }

    /** Deletes the tokens that the administrator has replaced by hand, and returns their accessors. The cluster's last management token stays. */
    public List<String> deleteRetired() {
        return alone().run(() -> {
            OwnTokenRecords.Adoption adoption = adoption().orElse(null);
            if (adoption == null || adoption.retired().isEmpty()) {
                return List.of();
            }
            List<String> saved = minted(
                    adoption, secretsOf(preferences.get(ConsulSection.SECTION).choose(cluster.name())));
            List<AclToken> all = cluster.acl().tokens();
            boolean last = all.stream()
                    .noneMatch(token ->
                            isLastingManagement(token) && !adoption.retired().contains(token.accessor()));
            Map<Boolean, List<String>> staying = all.stream()
                    .filter(token -> adoption.retired().contains(token.accessor()))
                    .collect(Collectors.partitioningBy(
                            token -> saved.contains(token.accessor()) || (last && token.isManagement()),
                            Collectors.mapping(AclToken::accessor, Collectors.toList())));
            List<String> gone = requireNonNull(staying.get(false));
            List<String> kept = requireNonNull(staying.get(true));
            gone.forEach(cluster.acl()::delete);
            if (!kept.equals(adoption.retired())) {
                preferences.update(draft -> {
                    keep(
                            draft,
                            new OwnTokenRecords.Adoption(
                                    adoption.description(), adoption.since(), adoption.pending(), kept));
                    gone.forEach(accessor -> Activity.add(
                            draft,
                            new Activity.Entry(
                                    clock.instant(),
                                    cluster.name(),
                                    "token-deleted",
                                    "Deleted " + accessor + ", a token that Keyturn had made for itself",
                                    null)));
                });
            }
            return gone;
        });
    }

    public static List<Secret> secretsOf(SavedConsul saved) {
        return Stream.concat(Stream.of(saved.token()), Stream.ofNullable(saved.agentToken()))
                .filter(secret -> !secret.isEmpty())
                .toList();
    }

    /** Leaves nothing of Keyturn's on the cluster. It is refused where that would leave no management token. */
    public void delete() {
        OwnTokenRecords.Adoption adoption = adoption()
                .filter(each -> each.since() != null || !each.retired().isEmpty())
                .orElseThrow(() -> new BadInputException(
                        "Keyturn has no tokens of its own on " + cluster.name(),
                        "remove the cluster without deleting any"));
        AclApi acl = cluster.acl();
        List<String> own = Stream.of(
                        adoption.retired().stream(),
                        adoption.pending().stream().map(TokenWithSecret::accessor),
                        inUse(adoption).stream())
                .flatMap(each -> each)
                .toList();
        if (acl.tokens().stream().noneMatch(token -> isLastingManagement(token) && !own.contains(token.accessor()))) {
            throw new KeyturnException(
                    ErrorCode.LAST_MANAGEMENT_TOKEN,
                    "Keyturn's is the only lasting management token of " + cluster.name(),
                    "create another first, or keep it ('keyturn cluster secret')");
        }
        String self = acl.self().accessor();
        own.stream().filter(accessor -> !accessor.equals(self)).forEach(acl::delete);
        acl.deletePolicy(policy());
        if (own.contains(self)) {
            acl.deleteOwn(self);
        }
    }

    private OwnTokenRecords.Adoption announce(Optional<OwnTokenRecords.Adoption> present) {
        String description = "Keyturn of " + who;
        OwnTokenRecords.Adoption next = new OwnTokenRecords.Adoption(
                present.map(OwnTokenRecords.Adoption::description).orElse(description),
                present.map(OwnTokenRecords.Adoption::since).orElse(null),
                List.of(
                        fresh(description, AclToken.MANAGEMENT_POLICY),
                        fresh(description + ", for client agents", policy())),
                present.map(OwnTokenRecords.Adoption::retired).orElse(List.of()));
        preferences.update(draft -> keep(draft, next));
        return next;
    }

    private void changeOver(OwnTokenRecords.Adoption adoption) {
        cluster.acl()
                .createPolicy(policy(), "What Keyturn of " + who + " may do at client agents", FOR_CLIENTS, List.of());
        // A datacenter that is away gets them when it is back.
        adoption.pending()
                .forEach(token -> new ReplicationWait(cluster, patience, Cancellation.never())
                        .await(cluster.acl().createAndRead(token)));
        List<String> retired = Stream.concat(adoption.retired().stream(), inUse(adoption).stream())
                .distinct()
                .toList();
        TokenWithSecret management = adoption.pending().get(0);
        Secret weaker = adoption.pending().get(1).secret();
        preferences.update(draft -> {
            SavedConsul before = draft.get(ConsulSection.SECTION).choose(cluster.name());
            draft.change(
                    ConsulSection.SECTION,
                    all -> (adoption.since() == null
                                    ? all
                                    : all.replacingToken(before.token(), management.secret())
                                            .replacingToken(requireNonNullElse(before.agentToken(), weaker), weaker))
                            .with(before.withTokens(management.secret(), weaker)));
            keep(
                    draft,
                    new OwnTokenRecords.Adoption(
                            management.token().description(), clock.instant(), List.of(), retired));
            Activity.add(
                    draft,
                    new Activity.Entry(
                            clock.instant(),
                            cluster.name(),
                            adoption.since() == null ? "cluster-adopted" : "own-tokens-rotated",
                            "Changed to tokens of Keyturn's own: " + management.accessor() + " and, for client agents, "
                                    + adoption.pending().get(1).accessor(),
                            null));
        });
    }

    /** Those of the saved tokens that Keyturn minted. One that the administrator has put in their place is never deleted. */
    private List<String> inUse(OwnTokenRecords.Adoption adoption) {
        SavedConsul saved = preferences.get(ConsulSection.SECTION).choose(cluster.name());
        return adoption.since() == null ? List.of() : minted(adoption, secretsOf(saved));
    }

    private List<String> minted(OwnTokenRecords.Adoption adoption, List<Secret> secrets) {
        return secrets.stream()
                .flatMap(secret -> cluster.acl().resolve(secret).stream())
                .filter(token -> token.description().startsWith(adoption.description()))
                .map(AclToken::accessor)
                .toList();
    }

    private static boolean isLastingManagement(AclToken token) {
        return token.isManagement() && token.expires().isEmpty();
    }

    private ShortProcedure alone() {
        return new ShortProcedure(
                preferences,
                clock,
                cluster.name(),
                new Procedure.SharedLock("own-tokens", "another Keyturn is changing its own tokens"),
                patience);
    }

    private String policy() {
        return "keyturn-clients-"
                + Certificates.sha256((who + preferences.folder().path()).getBytes(UTF_8))
                        .substring(0, 8);
    }

    private Optional<OwnTokenRecords.Adoption> adoption() {
        return preferences.get(OwnTokenRecords.SECTION).of(cluster.name());
    }

    private void keep(Transaction draft, OwnTokenRecords.Adoption adoption) {
        draft.change(OwnTokenRecords.SECTION, all -> all.with(cluster.name(), adoption));
    }

    private static TokenWithSecret fresh(String description, String policy) {
        return new TokenWithSecret(
                AclToken.withPolicy(UUID.randomUUID().toString(), description, policy, null), Secret.randomUuid());
    }
}
