package dev.keyturn.ghosts;

import dev.keyturn.consul.Registration;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * A registration that its agent can no longer keep true in the catalog.
 *
 * @param registration as the catalog has it or, for a hidden one, the agent
 * @param evidence whole sentences
 * @param uncheckedNodes the external nodes that a consul-esm instance is keeping from being checked
 */
public record Ghost(
        String node, Registration registration, Kind kind, List<String> evidence, List<String> uncheckedNodes) {
    /** The words are a promise to scripts. */
    public enum Kind {
        /** Agent and catalog both have it, and disagree. */
        FROZEN,
        /** Only the catalog has it. */
        ORPHAN,
        /** Only the agent has it. */
        HIDDEN,
        /** They agree so far, but its token no longer works. */
        LATENT;

        public String word() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public String id() {
        return registration.id();
    }

    /** Whether the catalog offers it to clients. */
    public boolean getsTraffic() {
        return kind != Kind.HIDDEN
                && registration.service() != null
                && !registration.status().equals("critical");
    }

    public boolean isQuarantined() {
        return Quarantine.holds(registration);
    }

    /** The repair that usually fits. */
    public Repair.Action remedy() {
        return kind == Kind.ORPHAN ? Repair.Action.REMOVE : Repair.Action.REREGISTER;
    }

    Ghost with(List<String> moreEvidence, List<String> nodes) {
        return new Ghost(
                node,
                registration,
                kind,
                Stream.concat(evidence.stream(), moreEvidence.stream()).toList(),
                nodes);
    }
}
