package dev.keyturn.ghost;

import dev.keyturn.base.Worded;
import dev.keyturn.consul.service.Registration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Describes a registration that its agent can no longer keep true in the catalog.
 *
 * @param registration as the catalog has it or, for a hidden one, the agent
 * @param evidence whole sentences
 * @param uncheckedNodes the external nodes that a consul-esm instance is keeping from being checked
 * @param file the configuration file that has to be mended, where one is known to be at fault; otherwise empty
 * @param nodeFailing a check of its node is critical, which keeps traffic from every service there
 */
public record Ghost(
        String node,
        Registration registration,
        Kind kind,
        List<String> evidence,
        List<String> uncheckedNodes,
        String file,
        boolean nodeFailing) {
    Ghost(String node, Registration registration, Kind kind, List<String> evidence) {
        this(node, registration, kind, evidence, List.of(), "", false);
    }
    /** The words are a promise to scripts. */
    public enum Kind implements Worded {
        /** Agent and catalog both have it, and disagree. */
        FROZEN,
        /** Only the catalog has it. */
        ORPHAN,
        /** Only the agent has it. */
        HIDDEN,
        /** They agree so far, but its token no longer works. */
        LATENT
    }

    public String id() {
        return registration.id();
    }

    /** Tells whether the catalog offers it to clients. */
    public boolean getsTraffic() {
        return kind != Kind.HIDDEN
                && !nodeFailing
                && registration.service() != null
                && !registration.status().equals("critical");
    }

    public boolean isQuarantined() {
        return QuarantineRepair.holds(registration);
    }

    /** Returns the repair that usually fits, or none where a file has to be mended. */
    public Optional<Repair.Action> remedy() {
        return file.isEmpty()
                ? Optional.of(kind == Kind.ORPHAN ? Repair.Action.REMOVE : Repair.Action.REREGISTER)
                : Optional.empty();
    }

    Ghost with(String more, List<String> nodes) {
        List<String> all = Stream.concat(evidence.stream(), Stream.of(more)).toList();
        return new Ghost(node, registration, kind, all, nodes, file, nodeFailing);
    }

    Ghost on(boolean failingNode, DeadTokens.@Nullable Fault fault) {
        List<String> all = new ArrayList<>(evidence);
        if (fault != null) {
            all.addAll(kind == Kind.LATENT ? 0 : all.size(), fault.evidence());
            if (!fault.file().isEmpty()) {
                all.add("To fix it, put a token that works into " + fault.file() + " and run 'consul reload'.");
            }
        }
        return new Ghost(node, registration, kind, all, uncheckedNodes, fault == null ? "" : fault.file(), failingNode);
    }
}
