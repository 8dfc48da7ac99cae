package dev.keyturn.token.delivery;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Result;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.consul.acl.TokenWithSecret;
import dev.keyturn.consul.catalog.QueryApi;
import dev.keyturn.consul.client.Permission;
import dev.keyturn.token.journal.DeliveryOutcome;
import dev.keyturn.token.journal.RotationRun;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The token of a prepared query. */
record QueryPlace(ConsulCluster cluster, String id) implements Place {
    @Override
    public void check(TokenWithSecret outgoing, Secret incoming, PlanFindings findings) {
        Optional<QueryApi.Query> query = cluster.catalog().queries().find(id);
        if (query.isEmpty()) {
            findings.block(ErrorCode.QUERY_MISSING, missing(), "check its ID, or leave it out");
        } else if (!hasEither(query.get(), outgoing.secret(), incoming)) {
            findings.block(
                    ErrorCode.QUERY_LACKS_SECRET,
                    name() + " does not run with this token",
                    "check its ID, or leave it out");
        } else if (!query.get().name().isEmpty()
                && !cluster.lacking(
                                List.of(Permission.write("query", query.get().name())))
                        .isEmpty()) {
            findings.blockOnRights(
                    "Keyturn's token", "query:write on " + query.get().name());
        }
    }

    @Override
    public DeliveryOutcome deliver(RotationRun run, boolean touchedBefore) {
        Secret incoming = run.incoming().secret();
        Optional<QueryApi.Query> query = cluster.catalog().queries().find(id);
        if (query.isEmpty()
                || !(query.get().token().equals(incoming)
                        || query.get().token().equals(run.outgoing().secret()))) {
            return DeliveryOutcome.failed(
                    query.isEmpty()
                            ? new KeyturnException(
                                    ErrorCode.QUERY_MISSING, missing(), "confirm this holder if it is gone for good")
                            : new KeyturnException(
                                    ErrorCode.QUERY_LACKS_SECRET,
                                    name() + " has since been given another token",
                                    "confirm this holder to leave it so"),
                    DeliveryOutcome.Effect.NOTHING_WRITTEN);
        }
        if (!query.get().token().equals(incoming)) {
            cluster.catalog().queries().setToken(query.get(), incoming);
        }
        if (!holds(incoming).orElseThrow()) {
            throw new KeyturnException(
                    ErrorCode.OVERWRITTEN,
                    "something else keeps writing " + name(),
                    "stop it, or change the secret at its source");
        }
        return DeliveryOutcome.of(Result.DELIVERED, "written and read back");
    }

    @Override
    public Optional<Boolean> holds(Secret secret) {
        return Optional.of(cluster.catalog()
                .queries()
                .find(id)
                .filter(query -> query.token().equals(secret))
                .isPresent());
    }

    @Override
    public Set<Secret> tokens() {
        return cluster.catalog()
                .queries()
                .find(id)
                .map(query -> Set.of(query.token()))
                .orElse(Set.of());
    }

    private static boolean hasEither(QueryApi.Query query, Secret one, Secret other) {
        return query.token().equals(one) || (!other.isEmpty() && query.token().equals(other));
    }

    private String missing() {
        return name() + " does not exist";
    }

    private String name() {
        return "the prepared query " + id;
    }
}
