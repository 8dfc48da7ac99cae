package dev.keyturn.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.math.BigInteger;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The key-value store, for text values. */
final class SimulatedKv {
    private record Entry(String value, BigInteger flags, long index) {}

    private final SimulatedAcls acls;
    private final Map<String, Entry> entries = new TreeMap<>();
    private long index;

    SimulatedKv(SimulatedAcls acls) {
        this.acls = acls;
    }

    SimulatedCall.Reply answer(SimulatedCall call, String caller) {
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
            return SimulatedCall.Reply.of(unchanged);
        }
        if (call.method().equals("DELETE")) {
            acls.require(caller, "key", key, "write");
            entries.remove(key);
            return SimulatedCall.Reply.of(true);
        }
        boolean recurse = call.query().containsKey("recurse");
        if (!recurse) {
            acls.require(caller, "key", key, "read");
        }
        List<Map<String, Object>> found = entries.entrySet().stream()
                .filter(entry -> (recurse
                                ? entry.getKey().startsWith(key)
                                : entry.getKey().equals(key))
                        && acls.allows(caller, "key", entry.getKey(), "read"))
                .map(entry -> Map.<String, Object>of(
                        "Key",
                        entry.getKey(),
                        "Flags",
                        entry.getValue().flags,
                        "ModifyIndex",
                        entry.getValue().index,
                        "Value",
                        Base64.getEncoder()
                                .encodeToString(entry.getValue().value.getBytes(UTF_8))))
                .toList();
        return found.isEmpty() ? new SimulatedCall.Reply(404, "") : SimulatedCall.Reply.of(found);
    }

    void put(String key, String value) {
        entries.put(key, new Entry(value, BigInteger.ZERO, ++index));
    }

    String get(String key) {
        return requireNonNull(entries.get(key)).value;
    }
}
