package dev.keyturn.token.delivery;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.consul.acl.TokenWithSecret;
import dev.keyturn.consul.catalog.ConfigApi;
import dev.keyturn.token.holder.ConfigHolder;
import java.util.Optional;
import java.util.function.Function;

/** A config entry. */
final class ConfigPlace extends ContentPlace {
    private final ConfigApi entries;
    private final ConfigHolder holder;

    ConfigPlace(ConsulCluster cluster, ConfigHolder holder) {
        super("the config entry " + holder.argument(), ErrorCode.CONFIG_MISSING, ErrorCode.CONFIG_LACKS_SECRET);
        this.entries = cluster.only("").catalog().configEntries();
        this.holder = holder;
    }

    @Override
    public void check(TokenWithSecret outgoing, Secret incoming, PlanFindings findings) {
        Optional<byte[]> content = read();
        if (content.isEmpty()) {
            findings.block(ErrorCode.CONFIG_MISSING, name + " does not exist", "check its kind and name");
        } else {
            checkContent(content, outgoing.secret(), incoming, findings);
        }
    }

    @Override
    Optional<byte[]> read() {
        return find().map(ConfigApi.Entry::bytes);
    }

    @Override
    boolean update(Function<Optional<byte[]>, Optional<byte[]>> change) {
        ConfigApi.Entry seen = find().orElseThrow(() -> new KeyturnException(
                ErrorCode.CONFIG_MISSING, name + " does not exist", "put it back, or confirm this holder"));
        return change.apply(Optional.of(seen.bytes()))
                .map(content -> entries.replace(seen, content))
                .orElse(true);
    }

    private Optional<ConfigApi.Entry> find() {
        return entries.find(holder.entryKind(), holder.entryName());
    }
}
