package dev.keyturn.token.search;

import dev.keyturn.cluster.route.Node;
import dev.keyturn.host.TokenTraces;
import dev.keyturn.token.holder.Holder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A place that has a token's secret, or what has to be restarted for it.
 *
 * @param node null for a place that is on none
 * @param cost what a restart may cost; empty where it is known to be harmless, and for any other place
 * @param process the one on a node that has the secret, or has read it
 * @param exposure who else can read the secret there, in words; empty if nobody is known to
 */
public record Sighting(
        Holder holder,
        @Nullable Node node,
        Origin origin,
        String evidence,
        String cost,
        String exposure,
        TokenTraces.@Nullable TracedProcess process) {
    /** What kind of place it is. After a leak, only the agents' own are trusted with the new secret. */
    public enum Origin {
        /** It is in an agent's slots, configuration or registrations. */
        AGENT,
        ELSEWHERE,
        /** A process has read it from a file or a store at its start. The holder restarts that process, or is the process itself. */
        READER,
        /** The same, for a process that has it in its environment or its arguments. */
        PROCESS
    }

    public Sighting(Holder holder, @Nullable Node node, Origin origin, String evidence, String cost, String exposure) {
        this(holder, node, origin, evidence, cost, exposure, null);
    }

    public Sighting(Holder holder, @Nullable Node node, Origin origin, String evidence) {
        this(holder, node, origin, evidence, "", "");
    }

    public boolean needsRestart() {
        return origin == Origin.READER || origin == Origin.PROCESS;
    }

    /** Returns whether a plan that names no holder serves it. */
    public boolean isServedByDefault() {
        return cost.isEmpty();
    }

    /** Returns the evidence, and then the cost if there is one. */
    public String words() {
        return evidence + (cost.isEmpty() ? "" : ". " + cost);
    }

    /** Returns whether it is one of these holders, or a part of one. Any command on its node stands for a restart. */
    public boolean isAmong(List<Holder> known) {
        return HolderSearch.standsFor(known, holder, node);
    }
}
