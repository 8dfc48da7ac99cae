package dev.keyturn.token.delivery;

import dev.keyturn.base.Blocker;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.NotChecked;
import dev.keyturn.cluster.route.UnapprovedCommands;
import dev.keyturn.store.Sections;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.inventory.TokenUses;
import dev.keyturn.token.journal.TrialLength;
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
public final class PlanFindings {
    public final List<Blocker> blockers = new ArrayList<>();
    public final List<String> warnings = new ArrayList<>();
    /** It is true if a file holder is a server's configuration, and names the token as the initial management token. */
    public boolean inServerConfiguration;

    /** These are the agent slots whose configuration a file holder changes, so that a reload does not revert them. */
    public final Set<Holder> configured = new HashSet<>();

    /** These are the slots that a reload would revert otherwise, with the blocker for each. */
    public final Map<Holder, Blocker> forgetful = new LinkedHashMap<>();

    /** These are the agents that will keep a token which is set through their API, whatever their configuration says. */
    public final Set<String> overriding = new TreeSet<>();

    /** These are the agents that are reloaded after their agent token has been set. */
    public final Set<String> reloadedForProxies = new TreeSet<>();

    /** These are the slots whose present token cannot be read. */
    public final Set<Holder> unreadSlots = new LinkedHashSet<>();

    /** These are the agents that go on renewing their certificates with the token that they started with. */
    public final Set<String> renewingWithBootToken = new TreeSet<>();

    /** This is what the trial would have to outlast, or null if there is to be none. */
    public @Nullable TrialLength trialLength;

    /** This has, by node, what the services holders found. */
    public final Map<String, TokenUses> moved = new HashMap<>();

    /** Returns the agents that are reloaded for any reason. */
    public Set<String> reloaded() {
        Set<String> all = new TreeSet<>(reloadedForProxies);
        moved.forEach((node, holdings) -> {
            if (!holdings.configured().isEmpty()) {
                all.add(node);
            }
        });
        return all;
    }

    public void block(ErrorCode code, String message, String remedy) {
        add(new Blocker(code, message, remedy));
    }

    /** Several holders on one node may meet the same obstacle. */
    public void add(Blocker blocker) {
        if (!blockers.contains(blocker)) {
            blockers.add(blocker);
        }
    }

    /** Blocks because Keyturn's own token lacks a right, given in words. */
    void blockOnRights(String whose, String right) {
        block(
                ErrorCode.KEYTURN_LACKS_RIGHTS,
                whose + " lacks " + right,
                "add that to its policy, or connect with another token");
    }

    void blockOnAgent(String node, KeyturnException failure) {
        add(new Blocker(
                ErrorCode.AGENT_UNREACHABLE,
                node + " cannot be reached: " + failure.getMessage(),
                failure.hint().isEmpty() ? "fix that agent, or leave it out" : failure.hint(),
                node));
    }

    public void blockOnHost(String node, KeyturnException failure) {
        add(Blocker.ofHost(node, failure));
    }

    /** Returns whether it has blocked. */
    public boolean blockIfUnreviewed(Sections preferences, String command) {
        try {
            preferences.get(UnapprovedCommands.SECTION).require(command);
            return false;
        } catch (KeyturnException e) {
            block(ErrorCode.COMMAND_UNREVIEWED, e.getMessage(), e.hint());
            return true;
        }
    }

    public void warn(String warning) {
        warnings.add(warning);
    }

    public void warnOfUnsearched(List<NotChecked> gaps) {
        NotChecked.summarised(gaps)
                .forEach(gap -> warn("Not searched for holders: " + gap.source() + ": " + gap.message() + "."));
    }

    public void add(PlanFindings more) {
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
