package dev.keyturn.consul.config;

import com.fasterxml.jackson.databind.JsonNode;
import dev.keyturn.base.Secret;
import dev.keyturn.base.file.InputFiles;
import dev.keyturn.consul.client.ConsulReply;
import dev.keyturn.consul.service.StoredRegistration;
import dev.keyturn.consul.tls.Member;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Holds what is in an agent's data directory.
 *
 * @param slots the tokens that were set through the API, where the agent persists them
 * @param autoConfigToken the agent token that auto_config fetched, or empty
 * @param definitions what was registered through the API. What comes from configuration files is not here
 * @param damaged the files that are not what Consul writes
 */
public record AgentDataDir(
        String path,
        Map<AgentSlot, Secret> slots,
        Secret autoConfigToken,
        List<StoredRegistration> definitions,
        List<String> damaged) {
    /** A running agent keeps this file of its data directory open. */
    public static final String OPEN_FILE = "/serf/local.snapshot";

    private static final String TOKENS = "/acl-tokens.json";
    private static final String AUTO_CONFIG = "/auto-config.json";

    /** Returns the files and folders to read. */
    public static List<String> places(String path) {
        return List.of(idFile(path), path + TOKENS, path + AUTO_CONFIG, path + "/services", path + "/checks");
    }

    public static String idFile(String path) {
        return path + "/node-id";
    }

    /** Reads the {@link #OPEN_FILE}, in which an agent notes who comes and goes, and returns the members that it leaves alive. */
    public static List<Member> membersIn(byte[] snapshot) {
        Map<String, Member> alive = new TreeMap<>();
        Pattern entry = Pattern.compile("alive: (.+) \\[?([\\p{XDigit}.:]+)]?:\\d+|not-alive: (.+)");
        InputFiles.text(snapshot)
                .lines()
                .map(entry::matcher)
                .filter(Matcher::matches)
                .forEach(line -> {
                    if (line.group(3) == null) {
                        alive.put(line.group(1), Member.named(line.group(1), line.group(2)));
                    } else {
                        alive.remove(line.group(3));
                    }
                });
        return List.copyOf(alive.values());
    }

    public static String keyringFile(String path) {
        return path + "/serf/local.keyring";
    }

    /** Returns the gossip keys in such a file, the one that the agent sends with first. */
    public static List<Secret> keysIn(byte[] keyring) {
        return ConsulReply.parse(keyring).map(ConsulReply::texts).orElse(List.of()).stream()
                .map(Secret::of)
                .toList();
    }
    /** Returns the data directories that these open files belong to. */
    public static List<String> around(List<String> openFiles) {
        return openFiles.stream()
                .filter(file -> file.endsWith(OPEN_FILE))
                .map(file -> file.substring(0, file.length() - OPEN_FILE.length()))
                .toList();
    }

    public static AgentDataDir of(String path, Map<String, byte[]> files) {
        Map<AgentSlot, Secret> slots = new EnumMap<>(AgentSlot.class);
        List<StoredRegistration> definitions = new ArrayList<>();
        List<String> damaged = new ArrayList<>();
        files.forEach((file, content) -> {
            if (file.equals(path + TOKENS)) {
                Optional<JsonNode> tokens = ConsulReply.parse(content);
                tokens.ifPresentOrElse(
                        json -> json.forEachEntry((name, token) ->
                                AgentSlot.find(name).ifPresent(slot -> slots.put(slot, Secret.of(token.asText(""))))),
                        () -> damaged.add(file));
            } else if (file.matches("(?s).*/(services|checks)/\\p{XDigit}+") && content.length > 0) {
                // Other names are drafts, and the agent itself passes over an empty file.
                ConsulReply.parse(content)
                        .flatMap(json -> StoredRegistration.of(file, json))
                        .ifPresentOrElse(definitions::add, () -> damaged.add(file));
            }
        });
        definitions.sort(Comparator.comparing(StoredRegistration::owner)
                .thenComparing(StoredRegistration::isCheck)
                .thenComparing(StoredRegistration::id));
        Optional<byte[]> autoConfig = Optional.ofNullable(files.get(path + AUTO_CONFIG));
        Optional<String> fetched = autoConfig
                .flatMap(ConsulReply::parse)
                .map(json -> json.at("/Config/ACL/Tokens/Agent").asText(""));
        if (autoConfig.isPresent() && fetched.isEmpty()) {
            damaged.add(path + AUTO_CONFIG);
        }
        return new AgentDataDir(path, slots, Secret.of(fetched.orElse("")), definitions, damaged);
    }

    public List<StoredRegistration> registeredWith(Secret token) {
        return definitions.stream()
                .filter(each -> !token.isEmpty() && each.token().equals(token))
                .toList();
    }
}
