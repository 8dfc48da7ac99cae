package dev.keyturn.app.clusters;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import dev.keyturn.app.wiring.Wiring;
import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Cancellation;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.live.ConnectionReport;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.cluster.live.ReplicationWait;
import dev.keyturn.cluster.saved.ConsulSection;
import dev.keyturn.cluster.saved.SavedConsul;
import dev.keyturn.consul.acl.AclApi;
import dev.keyturn.consul.acl.AclToken;
import dev.keyturn.consul.acl.TokenWithSecret;
import dev.keyturn.pki.file.Certificates;
import dev.keyturn.procedure.Procedure;
import dev.keyturn.procedure.ShortProcedure;
import dev.keyturn.store.Preferences;
import dev.keyturn.store.Transaction;
import dev.keyturn.token.inventory.OwnTokenRecords;
import dev.keyturn.token.inventory.OwnTokenRecords.Adoption;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Mints, rotates and deletes Keyturn's own two tokens. They have no holder but the preferences. Every step may be repeated. */
public record OwnTokenRotation(ConsulCluster cluster, Wiring wiring, Preferences preferences, String who) {
    static final Duration ROTATED_AFTER = Duration.ofDays(7);

    /** Tells whether the tokens are a week old, or their last change was interrupted. It asks no server. */
    public static boolean isDue(Adoption adoption, Instant now) {
        return adoption.since() != null
                && (!adoption.pending().isEmpty()
                        || !adoption.retired().isEmpty()
                        || !adoption.since().plus(ROTATED_AFTER).isAfter(now));
    }

    /** Changes to a new pair, and deletes the last. The token that was pasted is only forgotten. */
    public void mint(boolean onlyIfDue) {
        alone().run(() -> {
            Optional<Adoption> present = adoption();
            if (onlyIfDue
                    && present.filter(each -> isDue(each, wiring.clock().instant()))
                            .isEmpty()) {
                return false;
            }
            if (!onlyIfDue
                    || present.filter(each ->
                                    each.pending().isEmpty() && !each.retired().isEmpty())
                            .isEmpty()) {
                cluster.requireServersAtAddresses();
                changeOver(present.filter(each -> !each.pending().isEmpty()).orElseGet(() -> announce(present)));
            }
            Adoption done = adoption().orElseThrow();
            done.retired().forEach(cluster.acl()::delete);
            preferences.update(
                    draft -> keep(draft, new Adoption(done.description(), done.since(), List.of(), List.of())));
            return true;
        });
    }

    /** Returns the accessors of those of these secrets that Keyturn minted, and that no other saved cluster has. */
    List<String> mintedAmong(List<Secret> secrets) {
        Set<Secret> elsewhere = preferences.get(ConsulSection.SECTION).all().stream()
                .filter(other -> !other.name().equals(cluster.name()))
                .flatMap(other -> secretsOf(other).stream())
                .collect(toSet());
        Adoption adoption = adoption().orElse(null);
        if (adoption == null) {
            return List.of();
        }
        List<Secret> own =
                secrets.stream().filter(secret -> !elsewhere.contains(secret)).toList();
        return minted(adoption, own).stream()
                .filter(accessor ->
                        adoption.since() != null || adoption.retired().contains(accessor))
                .toList();
    }

    /** Deletes the tokens that the administrator has replaced by hand, and returns their accessors. The cluster's last management token stays. */
    public List<String> deleteRetired() {
        return alone().run(() -> {
            Adoption adoption = adoption().orElse(null);
            if (adoption == null || adoption.retired().isEmpty()) {
                return List.of();
            }
            List<String> saved = minted(adoption, savedSecrets());
            List<AclToken> all = cluster.acl().tokens();
            boolean last = !hasOtherManagement(all, adoption.retired());
            List<String> gone = new ArrayList<>();
            List<String> kept = new ArrayList<>();
            for (AclToken token : all) {
                if (adoption.retired().contains(token.accessor())) {
                    boolean stays = saved.contains(token.accessor()) || (last && token.isManagement());
                    (stays ? kept : gone).add(token.accessor());
                }
            }
            gone.forEach(cluster.acl()::delete);
            if (!kept.equals(adoption.retired())) {
                preferences.update(draft -> {
                    keep(draft, new Adoption(adoption.description(), adoption.since(), adoption.pending(), kept));
                    for (String accessor : gone) {
                        wiring.log(
                                draft,
                                cluster.name(),
                                "token-deleted",
                                "Deleted " + accessor + ", a token that Keyturn had made for itself");
                    }
                });
            }
            return gone;
        });
    }

    static List<Secret> secretsOf(SavedConsul saved) {
        return Stream.concat(Stream.of(saved.token()), Stream.ofNullable(saved.agentToken()))
                .filter(secret -> !secret.isEmpty())
                .toList();
    }

    /** Leaves nothing of Keyturn's on the cluster. It is refused where that would leave no management token. */
    public void delete() {
        Adoption adoption = adoption()
                .filter(each -> each.since() != null || !each.retired().isEmpty())
                .orElseThrow(() -> new BadInputException(
                        "Keyturn has no tokens of its own on " + cluster.name(),
                        "remove the cluster without deleting any"));
        AclApi acl = cluster.acl();
        List<String> own = new ArrayList<>(adoption.retired());
        adoption.pending().forEach(token -> own.add(token.accessor()));
        own.addAll(inUse(adoption));
        if (!hasOtherManagement(acl.tokens(), own)) {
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

    private Adoption announce(Optional<Adoption> present) {
        String description = "Keyturn of " + who;
        Adoption before = present.orElse(new Adoption(description, null, List.of(), List.of()));
        List<TokenWithSecret> pair = List.of(
                TokenWithSecret.fresh(description, AclToken.MANAGEMENT_POLICY, null),
                TokenWithSecret.fresh(description + ", for client agents", policy(), null));
        Adoption next = new Adoption(before.description(), before.since(), pair, before.retired());
        preferences.update(draft -> keep(draft, next));
        return next;
    }

    private void changeOver(Adoption adoption) {
        cluster.acl()
                .createPolicy(
                        policy(),
                        "What Keyturn of " + who + " may do at client agents",
                        ConnectionReport.FOR_CLIENTS,
                        List.of());
        // A datacenter that is away gets them when it is back.
        adoption.pending()
                .forEach(token -> new ReplicationWait(cluster, wiring.pace().patience(), Cancellation.never())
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
                    new Adoption(
                            management.token().description(), wiring.clock().instant(), List.of(), retired));
            wiring.log(
                    draft,
                    cluster.name(),
                    adoption.since() == null ? "cluster-adopted" : "own-tokens-rotated",
                    "Changed to tokens of Keyturn's own: " + management.accessor() + " and, for client agents, "
                            + adoption.pending().get(1).accessor());
        });
    }

    /** Returns those of the saved tokens that Keyturn minted. One that the administrator has put in their place is never deleted. */
    private List<String> inUse(Adoption adoption) {
        return adoption.since() == null ? List.of() : minted(adoption, savedSecrets());
    }

    private List<Secret> savedSecrets() {
        return secretsOf(preferences.get(ConsulSection.SECTION).choose(cluster.name()));
    }

    private List<String> minted(Adoption adoption, List<Secret> secrets) {
        return secrets.stream()
                .flatMap(secret -> cluster.acl().resolve(secret).stream())
                .filter(token -> token.description().startsWith(adoption.description()))
                .map(AclToken::accessor)
                .toList();
    }

    /** Tells whether a management token that does not expire would be left without these. */
    private static boolean hasOtherManagement(List<AclToken> all, List<String> accessors) {
        return all.stream()
                .anyMatch(token ->
                        token.isManagement() && token.expires().isEmpty() && !accessors.contains(token.accessor()));
    }

    private ShortProcedure alone() {
        return new ShortProcedure(
                preferences,
                wiring.clock(),
                cluster.name(),
                new Procedure.SharedLock("own-tokens", "another Keyturn is changing its own tokens"),
                wiring.pace().patience());
    }

    private String policy() {
        return "keyturn-clients-"
                + Certificates.sha256((who + preferences.folder().path()).getBytes(UTF_8))
                        .substring(0, 8);
    }

    private Optional<Adoption> adoption() {
        return preferences.get(OwnTokenRecords.SECTION).of(cluster.name());
    }

    private void keep(Transaction draft, Adoption adoption) {
        draft.change(OwnTokenRecords.SECTION, all -> all.with(cluster.name(), adoption));
    }
}
