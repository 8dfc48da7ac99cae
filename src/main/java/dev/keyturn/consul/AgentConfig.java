package dev.keyturn.consul;

import static java.util.stream.Collectors.toSet;

import dev.keyturn.base.Secret;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The tokens in one of an agent's configuration files. Only the file's outline is read, alike for HCL and JSON, and
 * whatever cannot be made out is passed over.
 */
public record AgentConfig(Map<AgentSlot, Secret> slots, List<Configured> registrations) {
    public static final String USUAL_PLACE = "/etc/consul.d";

    private static final Map<String, String> OLD_SLOT_KEYS = Map.of(
            "acl_token",
            "default",
            "acl_agent_token",
            "agent",
            "acl_agent_master_token",
            "agent_master",
            "acl_replication_token",
            "replication");
    private static final Pattern FLAG = Pattern.compile("--?config-(?:dir|file)(?:=(.*))?");

    /**
     * A service, sidecar, check or watch that the file sets up, and that takes a reload to change.
     *
     * @param id that of its {@link Registration}; empty for a watch
     * @param token empty where it goes by the agent's
     * @param isService the token is that of a service or a sidecar itself, and not of a check
     */
    public record Configured(String id, String words, Secret token, boolean isService) {}

    /** The files and folders that a command line names, for Consul and consul-esm alike. */
    public static List<String> placesIn(List<String> arguments) {
        List<String> places = new ArrayList<>();
        for (int i = 0; i < arguments.size(); i++) {
            Matcher flag = FLAG.matcher(arguments.get(i));
            String place = !flag.matches()
                    ? ""
                    : flag.group(1) != null ? flag.group(1) : i + 1 < arguments.size() ? arguments.get(i + 1) : "";
            if (!place.isEmpty()) {
                places.add(place);
            }
        }
        return places;
    }

    /** Whether an agent that is given this file or folder loads the file at that path. */
    public static boolean isLoadedFrom(String place, String path) {
        return path.equals(place)
                || (path.startsWith(place + "/")
                        && path.substring(place.length() + 1).matches("[^/]*\\.(hcl|json)"));
    }

    public static AgentConfig scan(String text) {
        Map<AgentSlot, Secret> slots = new EnumMap<>(AgentSlot.class);
        List<Configured> registrations = new ArrayList<>();
        for (Outline.Block block : Outline.of(text)) {
            String path = block.path();
            if (path.isEmpty() || path.equals("acl.tokens")) {
                block.values()
                        .forEach((key, value) -> AgentSlot.find(
                                        path.isEmpty() ? OLD_SLOT_KEYS.getOrDefault(key, "") : key)
                                .ifPresent(slot -> slots.put(slot, Secret.of(value))));
            } else if (!block.value("token").isEmpty()
                    || (path.matches("(service|check)s?") && !(block.value("name") + block.value("id")).isEmpty())) {
                configured(block).ifPresent(registrations::add);
            }
        }
        return new AgentConfig(slots, registrations);
    }

    /** The private keys that a file names, which the agent itself keeps hidden. */
    public static List<String> keyFiles(String text) {
        return Outline.of(text).stream()
                .filter(block -> block.path().matches("|tls\\..*"))
                .map(block -> block.value("key_file"))
                .filter(path -> !path.isEmpty())
                .toList();
    }

    /** Whether the file has a check that {@linkplain Definition#aliasesAnotherNode aliases another node}. */
    public static boolean aliasesAnotherNode(String text) {
        return Outline.of(text).stream()
                .anyMatch(block -> !(block.value("alias_node") + block.value("aliasnode")).isEmpty());
    }

    public List<Configured> registeredWith(Secret token) {
        return registrations.stream().filter(each -> each.token.equals(token)).toList();
    }

    /** The IDs of the services and sidecars that the file gives a token. A sidecar has its service's, unless it has its own. */
    public Set<String> servicesWithToken() {
        return registrations.stream()
                .filter(each -> !each.token.isEmpty() && each.isService)
                .flatMap(each -> Stream.of(each.id, Service.sidecarOf(each.id)))
                .collect(toSet());
    }

    private static Optional<Configured> configured(Outline.Block block) {
        Secret token = Secret.of(block.value("token"));
        Outline.Block top = block.outermost();
        String id = top.value("id").isEmpty() ? top.value("name") : top.value("id");
        if (block.path().matches("checks?")) {
            return Optional.of(new Configured(
                    Registration.idOf(block.value("service_id") + block.value("serviceid"), id),
                    "check " + id,
                    token,
                    false));
        }
        if (block.path().equals("watches")) {
            return Optional.of(new Configured("", "a " + block.value("type") + " watch", token, false));
        }
        if (!block.path().matches("services?(\\..*)?")) {
            return Optional.empty();
        }
        boolean isService = !block.path().matches(".*\\.checks?");
        return Optional.of(
                block.path().contains("sidecar")
                        ? new Configured(Service.sidecarOf(id), "sidecar " + Service.sidecarOf(id), token, isService)
                        : new Configured(id, "service " + id, token, isService));
    }
}
