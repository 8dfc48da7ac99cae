package dev.keyturn.consul.config;

import static java.util.stream.Collectors.toSet;

import dev.keyturn.base.Secret;
import dev.keyturn.consul.config.HclScanner.Block;
import dev.keyturn.consul.service.Registration;
import dev.keyturn.consul.service.Service;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/**
 * Holds the tokens in one of an agent's configuration files. Only the file's outline is read, alike for HCL and JSON, and
 * whatever cannot be made out is passed over.
 */
public record AgentConfig(Map<AgentSlot, Secret> slots, List<Configured> registrations) {
    public static final String USUAL_PLACE = "/etc/consul.d";

    private static final Map<String, AgentSlot> OLD_SLOT_KEYS = Map.of(
            "acl_token", AgentSlot.DEFAULT,
            "acl_agent_token", AgentSlot.AGENT,
            "acl_agent_master_token", AgentSlot.AGENT_RECOVERY,
            "acl_replication_token", AgentSlot.REPLICATION);

    /**
     * Describes a service, sidecar, check or watch that the file sets up, and that takes a reload to change.
     *
     * @param id that of its {@link Registration}; empty for a watch
     * @param token empty where it goes by the agent's
     */
    public record Configured(String id, String words, Secret token, Kind kind) {}

    /** Tells what a token in a file belongs to. A later definition of a service or a check replaces one of the same ID. */
    public enum Kind {
        /** The token is that of a service or a sidecar itself. */
        SERVICE,
        /** The token is that of a check which is defined outside any service. */
        CHECK,
        /** The token is that of a watch, or of a check inside a service. These add up, and are never replaced. */
        ADDITIVE
    }

    public static AgentConfig scan(String text) {
        List<Block> blocks = HclScanner.of(text);
        Map<AgentSlot, Secret> slots = new EnumMap<>(AgentSlot.class);
        List<Configured> registrations = new ArrayList<>();
        for (Block block : blocks) {
            if (block.path().isEmpty()) {
                OLD_SLOT_KEYS.forEach((key, slot) -> take(block, key, slot, slots));
            } else if (!block.value("token").isEmpty()
                    || (!(block.value("name") + block.value("id")).isEmpty()
                            && block.path().matches("(service|check)s?"))) {
                configured(block).ifPresent(registrations::add);
            }
        }
        slots.putAll(inTokensBlock(blocks));
        return new AgentConfig(slots, registrations);
    }

    /**
     * Returns what counts of each source once an agent has merged them, in this order. A later source takes over a slot,
     * even with an empty token, and a service or check of the same ID.
     *
     * @param before111 whether the release is older than 1.11, where a key in {@code acl.tokens} wins over a deprecated one
     *     in any file. It is asked only where that matters.
     */
    public static Map<String, AgentConfig> merge(Map<String, String> sources, BooleanSupplier before111) {
        Map<String, AgentConfig> merged = new LinkedHashMap<>();
        Map<AgentSlot, String> slotSource = new EnumMap<>(AgentSlot.class);
        Set<AgentSlot> underNewKey = EnumSet.noneOf(AgentSlot.class);
        Map<String, String> definitionSource = new HashMap<>();
        sources.forEach((name, text) -> {
            AgentConfig file = scan(text);
            Set<AgentSlot> newKeys = file.slots.isEmpty()
                    ? Set.of()
                    : inTokensBlock(HclScanner.of(text)).keySet();
            for (AgentSlot slot : file.slots.keySet()) {
                if (newKeys.contains(slot) || !underNewKey.contains(slot) || !before111.getAsBoolean()) {
                    slotSource.put(slot, name);
                }
            }
            underNewKey.addAll(newKeys);
            file.registrations.stream()
                    .filter(each -> each.kind != Kind.ADDITIVE)
                    .forEach(each -> definitionSource.put(each.words, name));
            merged.put(name, file);
        });
        merged.replaceAll((name, file) -> {
            Map<AgentSlot, Secret> slots = new EnumMap<>(AgentSlot.class);
            slots.putAll(file.slots);
            slots.keySet().removeIf(slot -> !name.equals(slotSource.get(slot)));
            return new AgentConfig(
                    slots,
                    file.registrations.stream()
                            .filter(each -> each.kind == Kind.ADDITIVE || name.equals(definitionSource.get(each.words)))
                            .toList());
        });
        return merged;
    }

    /** Returns the private keys that a file names, which the agent itself keeps hidden. */
    public static List<String> keyFiles(String text) {
        return HclScanner.of(text).stream()
                .filter(block -> block.path().matches("|tls\\..*"))
                .map(block -> block.value("key_file"))
                .filter(path -> !path.isEmpty())
                .toList();
    }

    /** Returns whether the file has a check that {@linkplain StoredRegistration#aliasesAnotherNode aliases another node}. */
    public static boolean aliasesAnotherNode(String text) {
        return HclScanner.of(text).stream()
                .anyMatch(block -> !(block.value("alias_node") + block.value("aliasnode")).isEmpty());
    }

    public List<Configured> registeredWith(Secret token) {
        return registrations.stream().filter(each -> each.token.equals(token)).toList();
    }

    /**
     * Returns the IDs of the services and sidecars that the file gives a token. A sidecar has its service's, unless it has
     * its own.
     */
    public Set<String> servicesWithToken() {
        return registrations.stream()
                .filter(each -> !each.token.isEmpty() && each.kind == Kind.SERVICE)
                .flatMap(each -> Stream.of(each.id, Service.sidecarOf(each.id)))
                .collect(toSet());
    }

    /** Within one file, a slot's present name wins over its former ones, wherever each stands. */
    private static Map<AgentSlot, Secret> inTokensBlock(List<Block> blocks) {
        Map<AgentSlot, Secret> slots = new EnumMap<>(AgentSlot.class);
        List<Block> tokens = blocks.stream()
                .filter(block -> block.path().equals("acl.tokens"))
                .toList();
        for (AgentSlot slot : AgentSlot.values()) {
            tokens.forEach(block -> take(block, slot.route(), slot, slots));
            tokens.forEach(block -> take(block, slot.word(), slot, slots));
        }
        return slots;
    }

    private static void take(Block block, String key, AgentSlot slot, Map<AgentSlot, Secret> slots) {
        if (block.values().containsKey(key)) {
            slots.put(slot, Secret.of(block.value(key)));
        }
    }

    private static Optional<Configured> configured(Block block) {
        Secret token = Secret.of(block.value("token"));
        Block top = block.outermost();
        String id = top.value("id").isEmpty() ? top.value("name") : top.value("id");
        if (block.path().matches("checks?")) {
            return Optional.of(new Configured(
                    Registration.idOf(block.value("service_id") + block.value("serviceid"), id),
                    "check " + id,
                    token,
                    Kind.CHECK));
        }
        if (block.path().equals("watches")) {
            return Optional.of(new Configured("", "a " + block.value("type") + " watch", token, Kind.ADDITIVE));
        }
        if (!block.path().matches("services?(\\..*)?")) {
            return Optional.empty();
        }
        Kind kind = block.path().matches(".*\\.checks?") ? Kind.ADDITIVE : Kind.SERVICE;
        return Optional.of(
                block.path().contains("sidecar")
                        ? new Configured(Service.sidecarOf(id), "sidecar " + Service.sidecarOf(id), token, kind)
                        : new Configured(id, "service " + id, token, kind));
    }
}
