package dev.keyturn.rotation;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.cluster.Unreviewed;
import dev.keyturn.preferences.Sections;
import dev.keyturn.procedure.Blocker;
import dev.keyturn.tokens.Holder;
import dev.keyturn.tokens.Holdings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** What checking a token or a place turns up. */
final class Findings {
    final List<Blocker> blockers = new ArrayList<>();
    final List<String> warnings = new ArrayList<>();
    /** A file holder is a server's configuration, and names the token as the initial management token. */
    boolean inServerConfiguration;

    /** The agent slots whose configuration a file holder changes, so that a reload does not revert them. */
    final Set<Holder> configured = new HashSet<>();

    /** The slots that a reload would revert otherwise, with the blocker for each. */
    final Map<Holder, Blocker> forgetful = new LinkedHashMap<>();

    /** The agents that will keep a token which is set through their API, whatever their configuration says. */
    final Set<String> overriding = new TreeSet<>();

    /** The agents that are reloaded after their agent token has been set. */
    final Set<String> reloadedForProxies = new TreeSet<>();

    /** The slots whose present token cannot be read. */
    final Set<Holder> unreadSlots = new LinkedHashSet<>();

    /** The agents that go on renewing their certificates with the token that they started with. */
    final Set<String> renewingWithBootToken = new TreeSet<>();

    /** What the trial would have to outlast; null if there is to be none. */
    @Nullable
    TrialLength trialLength;

    /** By node, what the services holders found. */
    final Map<String, Holdings> moved = new HashMap<>();

    /** The agents that are reloaded for any reason. */
    Set<String> reloaded() {
        Set<String> all = new TreeSet<>(reloadedForProxies);
        moved.forEach((node, holdings) -> {
            if (!holdings.configured().isEmpty()) {
                all.add(node);
            }
        });
        return all;
    }

    void block(ErrorCode code, String message, String remedy) {
        add(new Blocker(code, message, remedy));
    }

    /** Several holders on one node may meet the same obstacle. */
    void add(Blocker blocker) {
        if (!blockers.contains(blocker)) {
            blockers.add(blocker);
        }
    }

    void blockOnAgent(String node, KeyturnException failure) {
        add(new Blocker(
                ErrorCode.AGENT_UNREACHABLE,
                node + " cannot be reached: " + failure.getMessage(),
                failure.hint().isEmpty() ? "mend that agent, or leave it out" : failure.hint(),
                node));
    }

    void blockOnHost(String node, KeyturnException failure) {
        add(Blocker.ofHost(node, failure));
    }

    /** Returns whether it has blocked. */
    boolean blockIfUnreviewed(Sections preferences, String command) {
        try {
            preferences.get(Unreviewed.SECTION).require(command);
            return false;
        } catch (KeyturnException e) {
            block(ErrorCode.COMMAND_UNREVIEWED, e.getMessage(), e.hint());
            return true;
        }
    }

    void warn(String warning) {
        warnings.add(warning);
    }

    void add(Findings more) {
        more.blockers.forEach(this::add);
        configured.addAll(more.configured);
        forgetful.putAll(more.forgetful);
        moved.putAll(more.moved);
        overriding.addAll(more.overriding);
        unreadSlots.addAll(more.unreadSlots);
        renewingWithBootToken.addAll(more.renewingWithBootToken);
        reloadedForProxies.addAll(more.reloadedForProxies);
        warnings.addAll(more.warnings);
        inServerConfiguration |= more.inServerConfiguration;
    }
}
