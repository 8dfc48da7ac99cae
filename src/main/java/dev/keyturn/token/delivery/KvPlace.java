package dev.keyturn.token.delivery;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.consul.acl.TokenWithSecret;
import dev.keyturn.consul.client.Permission;
import dev.keyturn.consul.kv.KvApi;
import dev.keyturn.token.holder.KvHolder;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** A value in Consul's KV store. */
final class KvPlace extends ContentPlace {
    private final ConsulCluster cluster;
    private final String key;

    KvPlace(ConsulCluster scope, KvHolder holder) {
        super("the key " + holder.argument(), ErrorCode.KV_MISSING, ErrorCode.KV_LACKS_SECRET);
        this.cluster = holder.datacenter().isEmpty() ? scope : scope.only(holder.datacenter());
        this.key = holder.argument();
    }

    @Override
    public void check(TokenWithSecret outgoing, Secret incoming, PlanFindings findings) {
        if (cluster.lacking(List.of(Permission.write("key", key))).isEmpty()) {
            checkContent(read(), outgoing.secret(), incoming, findings);
        } else {
            findings.blockOnRights("Keyturn's token", "key:write on " + key);
        }
    }

    @Override
    Optional<byte[]> read() {
        return contentOf(cluster.kv().get(key));
    }

    @Override
    boolean update(Function<Optional<byte[]>, Optional<byte[]>> change) {
        KvApi.Value seen = cluster.kv().get(key);
        return change.apply(contentOf(seen))
                .map(content -> cluster.kv().replace(seen, content))
                .orElse(true);
    }

    private static Optional<byte[]> contentOf(KvApi.Value value) {
        return value.exists() ? Optional.of(value.bytes()) : Optional.empty();
    }
}
