package dev.keyturn.cluster.route;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.saved.ConsulForm;
import dev.keyturn.cluster.saved.NodeId;
import dev.keyturn.host.Host;
import dev.keyturn.host.Hosts;
import dev.keyturn.net.Attempt;
import dev.keyturn.net.Tunnel;
import dev.keyturn.net.tls.ConnectionException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Opens the way to each node's machine. Host access is optional throughout. */
public record HostAccess(List<HostRule> rules, Hosts hosts, UnapprovedCommands unreviewed, StolenNodes stolen)
        implements AutoCloseable {

    /** A rule that spells out the node's name wins over a glob, and among equals the latest does. */
    Optional<HostRule> ruleFor(NodeId node) {
        return ruleFor(rules, node);
    }

    public static Optional<HostRule> ruleFor(List<HostRule> rules, NodeId node) {
        return rules.stream()
                .filter(rule -> rule.covers(node))
                .reduce((earlier, later) -> earlier.namesExactly(node) && !later.namesExactly(node) ? earlier : later);
    }

    public boolean covers(Node node) {
        return covers(NodeAddress.of(node));
    }

    public boolean covers(NodeAddress node) {
        return ruleFor(node.id()).isPresent();
    }

    /** Makes no connection yet. Throws if there is no rule, or the node's name cannot be filled into it. */
    public Host open(Node node) {
        return open(NodeAddress.of(node));
    }

    public Host open(NodeAddress node) {
        stolen.refuse(node.id());
        return hosts.open(require(node).login(node.name(), node.address()), node.fill(hosts.searchRoot()));
    }

    /** Returns the folders and files that are searched for tokens on the node, besides the usual ones. */
    public List<String> searchPlaces(Node node) {
        NodeAddress address = NodeAddress.of(node);
        return require(address).search().stream().map(address::fill).toList();
    }

    /** Returns the command that takes the place of the server's own way to reload. Throws if it waits for approval, or the node's name cannot be filled in. */
    public Optional<String> reloadCommand(NodeAddress node) {
        Optional<String> command = ruleFor(node.id()).map(HostRule::reload);
        command.ifPresent(unreviewed::require);
        return command.map(node::fill);
    }

    /** Runs the node's reload command, and returns false if it has none. The command is never cut short, since nobody could then say what the node has loaded. */
    public boolean reloadByCommand(NodeAddress node, Duration limit) {
        Optional<String> command = reloadCommand(node);
        command.ifPresent(text -> open(node)
                .run(text, Map.of(), Secret.of(""), limit, Cancellation.never())
                .require("the reload command of " + node.name(), ErrorCode.RELOAD_FAILED));
        return command.isPresent();
    }

    /** Returns null if there is no destination, which means a direct connection. */
    public @Nullable Tunnel tunnel(@Nullable String destination) {
        return destination == null ? null : hosts.tunnel(destination);
    }

    /** Returns the way to a node's API through its own machine, if its rule gives one and its name can be filled in. */
    public Optional<Route> route(NodeAddress node, int usualPort) {
        return ruleFor(node.id())
                .flatMap(rule -> Attempt.of(() -> rule.route(node, usualPort)).orElse(Optional.empty()));
    }

    /** Returns null for a direct connection. Where {@link #requireRoute} fails, so does each connection. */
    public @Nullable Tunnel tunnelTo(Node node) {
        try {
            requireRoute(node);
            return tunnel(node.route().ssh());
        } catch (KeyturnException e) {
            return refusing(e);
        }
    }

    /** Throws where {@link #route} found a rule that cannot be filled in, so that the node is not dialled some other way. */
    public void requireRoute(Node node) {
        stolen.refuse(node.id());
        ruleFor(node.id()).ifPresent(rule -> rule.route(NodeAddress.of(node), ConsulForm.HTTPS_PORT));
    }

    public HostRule require(NodeAddress node) {
        return ruleFor(node.id())
                .orElseThrow(() -> new KeyturnException(
                        ErrorCode.NO_HOST_ACCESS,
                        "Keyturn has no host access to " + node.name(),
                        "add it in the settings, or with: keyturn host add " + PlainText.shellWord(node.name())
                                + " --ssh DESTINATION"));
    }

    @Override
    public void close() {
        hosts.close();
    }

    /** Returns a way on which each connection fails for this reason. */
    public static Tunnel refusing(KeyturnException why) {
        return target -> {
            throw new ConnectionException(why.code(), why.getMessage(), why.hint(), why);
        };
    }
}
