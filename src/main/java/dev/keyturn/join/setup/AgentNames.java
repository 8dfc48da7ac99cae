package dev.keyturn.join.setup;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.cluster.saved.SavedConsul;
import dev.keyturn.consul.tls.ConsulProfiles;
import dev.keyturn.consul.tls.Member;
import dev.keyturn.join.token.JoinRequest;
import dev.keyturn.net.Endpoint;
import dev.keyturn.net.message.RejectionException;
import dev.keyturn.pki.x509.HostNames;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Decides which names a new Consul agent may have. */
record AgentNames(SavedConsul saved, List<Node> nodes) {
    static String nodeName(JoinRequest request) {
        String node = !request.node().isEmpty()
                ? request.node()
                : request.hosts().stream()
                        .filter(host -> !HostNames.isAddress(host) && !host.equals("localhost"))
                        .map(host -> host.replaceFirst("\\..*", ""))
                        .findFirst()
                        .orElseThrow(() ->
                                new BadInputException("the Consul node has no name", "give it one (--node NAME)"));
        if (!node.matches("[A-Za-z0-9][A-Za-z0-9._-]{0,95}")) {
            throw new BadInputException(
                    "'" + node + "' is not a node's name",
                    "use up to 96 letters, digits, dots, hyphens and underscores, starting with a letter or digit");
        }
        return node;
    }

    /** A certificate for a member's name or address, or for the cluster's own, would let its holder collect tokens meant for that. */
    void requireVacant(String node, List<String> hosts) {
        requireVacant(node, hosts, member -> member.alive() || member.server());
        Set<String> wanted = wanted(node, hosts);
        Stream.concat(saved.addresses().stream().map(Endpoint::host), Stream.ofNullable(saved.serverName()))
                .filter(name -> wanted.contains(HostNames.canonical(name)))
                .findFirst()
                .ifPresent(name -> {
                    throw RejectionException.refused(
                            ErrorCode.SERVER_NAME,
                            "'" + name + "' is the address at which Keyturn trusts this cluster",
                            "a client's certificate cannot have it");
                });
    }

    private static Set<String> wanted(String node, List<String> hosts) {
        return Stream.concat(Stream.of(node), hosts.stream().filter(host -> !Endpoint.isLoopback(host)))
                .map(HostNames::canonical)
                .collect(toSet());
    }

    private void requireVacant(String node, List<String> hosts, Predicate<Member> occupies) {
        Set<String> wanted = wanted(node, hosts);
        for (Node each : nodes()) {
            Member member = each.member();
            if (occupies.test(member)) {
                Stream.of(member.name(), member.address())
                        .filter(name -> wanted.contains(HostNames.canonical(name)))
                        .findFirst()
                        .ifPresent(name -> {
                            throw RejectionException.refused(
                                    ErrorCode.NODE_EXISTS,
                                    "'" + name + "' belongs to " + (member.alive() ? "the live node " : "the server ")
                                            + member.name(),
                                    member.alive()
                                            ? "choose another name, or have that node leave first"
                                            : "a client would not replace it; admit a server (--server), choose another name, or free this one with 'consul force-leave -prune'");
                        });
            }
        }
    }

    /** A server may take the name and the address of a member that is dead, and the address at which Keyturn trusts the cluster. */
    void requireNoneAlive(String node, List<String> hosts) {
        requireVacant(node, hosts, Member::alive);
    }
    /**
     * Refuses the names that servers or other nodes go by. One that every client has as well gives the new one nothing that
     * they lack.
     */
    void refuseServersNames(
            List<String> hosts, ConsulProfiles profiles, PortSample servers, Supplier<List<String>> sharedNames) {
        Set<String> theirs = servers.allNames();
        String suffix = "(\\." + Pattern.quote(profiles.datacenter()) + ")?\\." + Pattern.quote(profiles.domain());
        String inDns = "(?i)(consul\\.service"
                + nodes().stream()
                        .filter(node -> node.member().alive() || node.member().server())
                        .map(node -> "|" + Pattern.quote(node.member().name()) + "\\.node")
                        .collect(joining())
                + ")" + suffix;
        List<String> suspect = hosts.stream()
                .filter(host -> !Endpoint.isLoopback(host)
                        && (theirs.contains(HostNames.canonical(host)) || host.matches(inDns)))
                .toList();
        if (!suspect.isEmpty() && !sharedNames.get().containsAll(suspect)) {
            throw new KeyturnException(
                    ErrorCode.SERVER_NAME,
                    "a server or another node goes by " + PlainText.few(suspect),
                    "a new client's certificate cannot have that name");
        }
    }
}
