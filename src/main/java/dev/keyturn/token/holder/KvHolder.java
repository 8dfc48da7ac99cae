package dev.keyturn.token.holder;

import dev.keyturn.base.BadInputException;
import java.util.List;
import java.util.Set;
import javafx.stage.Stage;

/** A value in Consul's KV store, written {@code kv[@DC]:KEY}. */
public final class KvHolder extends Holder {
    KvHolder(Parts parts) {
        super(parts, Set.of(Trait.CONTENT));
    }

    static String checkedKey(String typed) {
        String key = typed.replaceFirst("^/+", "");
        if (key.isEmpty() || key.endsWith("/")) {
            throw new BadInputException("'" + typed + "' is a folder, not a key", "write it like app/web/token");
        }
        return key;
    }

    /** Returns empty for the datacenter at the cluster's address, or that of a local token. */
    public String datacenter() {
        return parts().folder();
    }

    @Override
    String where() {
        return datacenter();
    }

    @Override
    public Stage stage() {
        return Stage.VALUES;
    }

    @Override
    public String step(List<String> nodes) {
        return "Replace the secret in the KV value " + argument()
                + (datacenter().isEmpty() ? "" : " of " + datacenter()) + ".";
    }

    @Override
    public boolean mayFeedRegistrations(String node, Set<String> agentFiles) {
        return true;
    }
}
