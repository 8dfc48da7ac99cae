package dev.keyturn.host;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Secret;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** A systemd service on a node. Each command has the node's name in {@code KEYTURN_NODE}. */
public record SystemdUnit(Host host, String node, String name) {
    /** Holds what systemd says of a unit, in its own words. */
    public record State(String load, String activity, boolean changedOnDisk) {
        public boolean isActive() {
            return activity.equals("active");
        }

        /** Returns whether it was stopped on purpose, or never started. */
        public boolean isStopped() {
            return activity.equals("inactive");
        }
    }

    /** Throws if the node has no such unit, or no systemd. */
    public State state() {
        String hint = "name the unit as 'systemctl status' shows it, or restart the process through a run holder";
        Map<String, String> facts = host.ask(
                        "export KEYTURN_NODE=" + PlainText.shellWord(node) + "\n",
                        List.of("say_unit", fullName()),
                        new byte[0])
                .require(ErrorCode.UNIT_UNUSABLE, "systemd on " + node + " cannot be asked about " + name, hint)
                .text("unit")
                .lines()
                .map(line -> line.split("=", 2))
                .filter(pair -> pair.length == 2)
                .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1], (first, second) -> first));
        State state = new State(
                facts.getOrDefault("LoadState", "unknown"),
                facts.getOrDefault("ActiveState", "unknown"),
                !"no".equals(facts.get("NeedDaemonReload")));
        if (!state.load.equals("loaded")) {
            throw new KeyturnException(
                    ErrorCode.UNIT_UNUSABLE, "the unit " + name + " on " + node + " is " + state.load, hint);
        }
        return state;
    }

    /** Restarts it with its files as they are now. This is never cut short, which could leave it down. */
    public void restart(Duration limit) {
        String restart = PlainText.shellLine(List.of("systemctl", "restart", fullName()));
        String command = state().changedOnDisk ? "systemctl daemon-reload && " + restart : restart;
        String hint = "see 'systemctl status " + name + "' there; restarting a unit takes root";
        host.run(command, Map.of("KEYTURN_NODE", node), Secret.of(""), limit, Cancellation.never())
                .require(restart, ErrorCode.COMMAND_FAILED, hint);
    }

    private String fullName() {
        return name + ".service";
    }
}
