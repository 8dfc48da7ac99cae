package dev.keyturn.consul.config;

import static java.util.stream.Collectors.joining;

import dev.keyturn.base.BadInputException;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** These are the places where an agent keeps a token. */
public enum AgentSlot {
    AGENT(""),
    DEFAULT(""),
    REPLICATION(""),
    AGENT_RECOVERY(""),
    CONFIG_FILE_SERVICE_REGISTRATION("ACLConfigFileRegistrationToken"),
    DNS("ACLDNSToken");

    /** This is the name before Consul 1.11, which every version still accepts. */
    private static final String OLD_RECOVERY_NAME = "agent_master";

    /** An agent shows that it has this slot by this setting, which is empty if all versions have the slot. */
    final String setting;

    AgentSlot(String setting) {
        this.setting = setting;
    }

    public static AgentSlot named(String name) {
        return find(name)
                .orElseThrow(() -> new BadInputException(
                        "an agent has no slot '" + name + "'",
                        "use one of " + Stream.of(values()).map(AgentSlot::word).collect(joining(", "))));
    }

    static Optional<AgentSlot> find(String name) {
        return Stream.of(values())
                .filter(slot -> slot.word().equals(name) || slot.route().equals(name))
                .findFirst();
    }

    public String word() {
        return name().toLowerCase(Locale.ROOT);
    }

    public String route() {
        return this == AGENT_RECOVERY ? OLD_RECOVERY_NAME : word();
    }
}
