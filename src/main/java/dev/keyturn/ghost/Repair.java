package dev.keyturn.ghost;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Worded;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Holds a repair as it is previewed. Making one changes nothing.
 *
 * @param covers the ID of the registration, and that of its sidecar
 */
public record Repair(String cluster, Request request, List<String> covers, List<String> steps, List<String> warnings) {
    /** The words are a promise to scripts. */
    public enum Action implements Worded {
        QUARANTINE,
        RELEASE,
        REMOVE,
        REREGISTER;

        public static Action named(String word) {
            return Worded.find(values(), word)
                    .orElseThrow(() -> new BadInputException(
                            "there is no action '" + word + "'", "use quarantine, release, remove or reregister"));
        }

        /** Tells whether the registration is no ghost afterwards. */
        boolean mends() {
            return this == REMOVE || this == REREGISTER;
        }
    }

    /**
     * Holds what the administrator asks for.
     *
     * @param id a service's ID, or {@code check:} and the ID of a node's check
     * @param token names the token to register with; null for the other actions
     */
    public record Request(
            String node, String id, Action action, @Nullable String token) {
        public Request {
            if ((token == null) == (action == Action.REREGISTER)) {
                throw token == null
                        ? new BadInputException(
                                "reregister needs a token",
                                "name a live one that may write the service (--token TOKEN)")
                        : new BadInputException(action.word() + " takes no token", "leave --token out");
            }
        }

        /** Returns the command that carries it out, for a POSIX shell. */
        public String asCommand(String cluster) {
            // Consul accepts names that would be read as options.
            boolean dashed = id.startsWith("-") || node.startsWith("-");
            List<String> words = new ArrayList<>(dashed ? List.of() : List.of(id, "--node", node));
            words.addAll(List.of("--action", action.word(), "--cluster", cluster));
            if (token != null) {
                words.addAll(List.of("--token", token));
            }
            if (dashed) {
                words.addAll(List.of("--node=" + node, "--", id));
            }
            return "keyturn ghosts repair " + PlainText.shellLine(words);
        }
    }

    public String asCommand() {
        return request.asCommand(cluster);
    }
}
