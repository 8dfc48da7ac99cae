package dev.keyturn.token.inventory;

import dev.keyturn.base.PlainText;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.disk.AgentDisk;
import dev.keyturn.consul.config.AgentConfig;
import dev.keyturn.consul.config.AgentDataDir;
import dev.keyturn.consul.config.AgentSlot;
import dev.keyturn.consul.service.StoredRegistration;
import dev.keyturn.token.holder.SecretContent;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Where one node's disk shows a token. Unlike anything that the API tells, this is exact.
 *
 * @param slots each slot that has the token, with where that was seen
 *
 * @param stored what was registered with it through the API
 * @param configured by file, what the configuration registers with it
 * @param files every file that contains it, in the configuration's places
 *
 */
public record TokenUses(
        Map<AgentSlot, String> slots,

        List<StoredRegistration> stored,
        Map<String, List<AgentConfig.Configured>> configured,
        List<String> files,
        boolean onCommandLine) {
    public static final TokenUses NONE = new TokenUses(Map.of(), List.of(), Map.of(), List.of(), false);

    /** Returns what the disk shows in a slot; empty for nothing. */
    public static Secret inSlot(AgentDisk disk, AgentSlot slot) {
        return inSlot(disk.data(), disk.configuration(), slot);
    }

    public static Secret inSlot(AgentDataDir data, AgentDisk.Configuration configuration, AgentSlot slot) {
        return Stream.concat(configuration.own().values().stream().map(AgentConfig::slots), Stream.of(data.slots()))
                .flatMap(slots -> Stream.ofNullable(slots.get(slot)))
                .filter(token -> !token.isEmpty())
                .reduce(slot == AgentSlot.AGENT ? data.autoConfigToken() : Secret.of(""), (earlier, later) -> later);
    }

    public static TokenUses read(AgentDisk disk, Secret secret) {
        return read(disk.data(), disk.configuration(), secret);
    }

    public static TokenUses read(AgentDataDir data, AgentDisk.Configuration configuration, Secret secret) {
        Map<AgentSlot, String> slots = new EnumMap<>(AgentSlot.class);
        Map<String, List<AgentConfig.Configured>> configured = new TreeMap<>();
        // A later file wins over an earlier one, and a persisted token over them all.
        BiConsumer<Map<AgentSlot, Secret>, String> apply = (tokens, source) -> tokens.forEach((slot, token) -> {
            if (token.equals(secret)) {
                slots.put(slot, source);
            } else if (!token.isEmpty()) {
                slots.remove(slot);
            }
        });
        apply.accept(Map.of(AgentSlot.AGENT, data.autoConfigToken()), "fetched by auto_config into " + data.path());
        configuration.own().forEach((path, file) -> {
            apply.accept(file.slots(), "configured in " + path);
            if (!file.registeredWith(secret).isEmpty()) {
                configured.put(path, file.registeredWith(secret));
            }
        });
        Optional<String> atRestart = Optional.ofNullable(slots.get(AgentSlot.AGENT))
                .filter(source -> !data.autoConfigToken().isEmpty());
        apply.accept(data.slots(), "persisted in " + data.path());
        // Under auto_config the persisted token counts only until the next restart.
        atRestart.ifPresent(source -> slots.putIfAbsent(AgentSlot.AGENT, source));
        return new TokenUses(
                slots,
                data.registeredWith(secret),
                configured,
                configuration.all().entrySet().stream()
                        .filter(file -> new SecretContent(file.getValue()).holds(secret))
                        .map(Map.Entry::getKey)
                        .toList(),
                configuration.arguments().stream().anyMatch(argument -> argument.contains(secret.reveal())));
    }

    /** Returns every service, sidecar and check, in words. */
    public List<String> registrations() {
        return Stream.concat(
                        words(stored).stream(),
                        configured.values().stream().flatMap(List::stream).map(AgentConfig.Configured::words))
                .distinct()
                .toList();
    }

    /** A service's checks are counted with it, and named only where they stand alone. */
    public static List<String> words(List<StoredRegistration> definitions) {
        return definitions.stream()
                .collect(Collectors.groupingBy(StoredRegistration::owner, LinkedHashMap::new, Collectors.toList()))
                .values()
                .stream()
                .flatMap(parts -> parts.get(0).isCheck() || parts.size() == 1
                        ? parts.stream().map(StoredRegistration::words)
                        : Stream.of(parts.get(0).words() + " with " + PlainText.count(parts.size() - 1, "check")))
                .toList();
    }

    public boolean hasEsm() {
        return stored.stream().anyMatch(StoredRegistration::isEsm);
    }
}
