package dev.keyturn.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.keyturn.demo.SimulatedCall.Reply;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Simulates the key-value store, for text values. */
final class SimulatedKv {
    private record Entry(String value, BigInteger flags, long index) {}

    private final SimulatedAcls acls;
    private final Map<String, Entry> entries = new TreeMap<>();
    private long index;

    SimulatedKv(SimulatedAcls acls) {
        this.acls = acls;
    }

    Reply answer(SimulatedCall call, String caller) {
        String key = call.after("kv/");
        if (call.method().equals("PUT")) {
            acls.require(caller, "key", key, "write");
            Entry present = entries.get(key);
            String cas = call.query().get("cas");
            boolean unchanged = cas == null || Long.parseLong(cas) == (present == null ? 0 : present.index);
            if (unchanged) {
                entries.put(
                        key, new Entry(call.body(), new BigInteger(call.query().getOrDefault("flags", "0")), ++index));
            }
            return Reply.of(unchanged);
        }
        if (call.method().equals("DELETE")) {
            acls.require(caller, "key", key, "write");
            entries.remove(key);
            return Reply.of(true);
        }
        boolean recurse = call.query().containsKey("recurse");
        if (!recurse) {
            acls.require(caller, "key", key, "read");
        }
        List<ObjectNode> found = new ArrayList<>();
        entries.forEach((name, entry) -> {
            if ((recurse ? name.startsWith(key) : name.equals(key)) && acls.allows(caller, "key", name, "read")) {
                found.add(SimulatedAcls.object()
                        .put("Key", name)
                        .put("Flags", entry.flags)
                        .put("ModifyIndex", entry.index)
                        .put("Value", Base64.getEncoder().encodeToString(entry.value.getBytes(UTF_8))));
            }
        });
        return found.isEmpty() ? new Reply(404, "") : Reply.of(found);
    }

    void put(String key, String value) {
        entries.put(key, new Entry(value, BigInteger.ZERO, ++index));
    }

    String get(String key) {
        return requireNonNull(entries.get(key)).value;
    }
}
