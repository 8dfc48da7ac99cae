package dev.keyturn.token.journal;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.cluster.live.ClusterIdentity;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.consul.acl.AclToken;
import dev.keyturn.consul.acl.Grant;
import dev.keyturn.procedure.model.Resumption;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.inventory.TokenNote;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a rotation was set up to do.
 *
 * @param identity where it began, since a saved cluster's addresses can be changed
 * @param holders as they were given, globs and all, to be remembered for the successor
 * @param trial null to watch until every agent has synced and every waiting client has asked again
 * @param initialManagement the servers' configuration names the old token, so it is emptied and not deleted
 * @param configurationFollows a holder may put the successor into that configuration
 * @param oldNote what was remembered about the old token, for a rollback to put back
 * @param datacenter of a local token in another than the one at the cluster's address
 * @param revoked the old token was killed first, and never comes back
 * @param dismissed found, and not to be served
 * @param grants those of the successor; null for the old token's
 * @param grace null for none
 */
public record RotationOptions(
        ClusterIdentity identity,
        List<Holder> holders,
        @Nullable Duration trial,
        Set<ErrorCode> accepted,

        boolean initialManagement,
        boolean configurationFollows,
        TokenNote oldNote,
        @Nullable String datacenter,
        @Nullable String batch,
        boolean revoked,
        List<Holder> dismissed,
        Purpose purpose,
        @Nullable List<Grant> grants,
        @Nullable Grace grace) {
    /** Stored terms may have no dismissed holders and no purpose. */
    public RotationOptions {
        dismissed = requireNonNullElse(dismissed, List.of());
        purpose = requireNonNullElse(purpose, Purpose.ROTATION);
    }

    public RotationOptions accepting(Set<ErrorCode> codes) {
        return with(holders, trial, Set.copyOf(codes), batch, dismissed);
    }

    public RotationOptions within(String id) {
        return with(holders, trial, accepted, id, dismissed);
    }

    public RotationOptions amended(Resumption change) {
        return with(
                Stream.concat(holders.stream(), change.added().stream())
                        .filter(each -> !change.dismissed().contains(each))
                        .distinct()
                        .toList(),
                change.trial() == null ? trial : change.trial(),
                Stream.concat(accepted.stream(), change.acceptedBlockers().stream())
                        .collect(toSet()),
                batch,
                Stream.concat(dismissed.stream(), change.dismissed().stream())
                        .filter(each -> !change.added().contains(each))
                        .distinct()
                        .toList());
    }

    public boolean dismisses(Holder holder, @Nullable Node node) {
        return dismissed.stream().anyMatch(each -> each.covers(holder, node));
    }

    /** Returns a key that is equal for tokens that count in the same datacenters and are removed alike, and so can share a trial. */
    public List<?> removal(AclToken old) {
        return List.of(old.isLocal(), Optional.ofNullable(datacenter), initialManagement);
    }

    public boolean skipsWatching() {
        return trial != null && trial.isZero();
    }

    private RotationOptions with(
            List<Holder> served,
            @Nullable Duration length,
            Set<ErrorCode> codes,
            @Nullable String batchId,
            List<Holder> leftOut) {
        return new RotationOptions(
                identity,
                served,
                length,
                codes,
                initialManagement,
                configurationFollows,
                oldNote,
                datacenter,
                batchId,
                revoked,
                leftOut,
                purpose,
                grants,
                grace);
    }

    public RotationOptions withGrace(@Nullable Grace next) {
        return new RotationOptions(
                identity,
                holders,
                trial,
                accepted,
                initialManagement,
                configurationFollows,
                oldNote,
                datacenter,
                batch,
                revoked,
                dismissed,
                purpose,
                grants,
                next);
    }
}
