package dev.keyturn.cert.nodes;

import static java.util.Objects.requireNonNullElse;

import dev.keyturn.base.PlainText;
import dev.keyturn.cluster.route.HostAccess;
import dev.keyturn.cluster.route.NodeAddress;
import dev.keyturn.cluster.saved.NodeId;
import dev.keyturn.host.CertAndKeyFiles;
import dev.keyturn.host.Host;
import dev.keyturn.net.TlsEndpoint;
import dev.keyturn.pki.issue.CertificateProfile;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A node, as far as its certificates go. No path but those here is ever written.
 *
 * @param identity a Consul agent's node ID, or a CockroachDB node's address
 * @param byHand Keyturn has no host access, and exports its files
 * @param automatic Consul gives it a certificate, and CAs to trust beside those of its file
 * @param caFolders those in which its server takes every file for a CA's, so that no copy may be left there
 * @param namesakes the fingerprints of a rollover's CAs whose names its ports also list for some other CA
 * @param listsOthers the CAs that its ports list come from a file that the rollover does not change
 */
public record CertNode(
        String name,
        NodeAddress machine,
        String identity,
        boolean server,
        boolean byHand,
        boolean automatic,
        List<Port> ports,
        List<Leaf> leaves,
        List<String> caFiles,
        List<String> caFolders,
        List<String> namesakes,
        boolean listsOthers) {
    public static final String DOWN_HINT = "start it, or leave it out if it is gone for good (--without NODES)";

    public CertNode {
        // A journal from an earlier release has none.
        namesakes = requireNonNullElse(namesakes, List.of());
        caFolders = requireNonNullElse(caFolders, List.of());
    }

    /**
     * A port that speaks TLS.
     *
     * @param ssh the machine that dials it; null for this one
     */
    public record Port(
            String word,
            String host,
            int port,
            TlsEndpoint.Preamble preamble,
            @Nullable String serverName,
            @Nullable String ssh) {
        static Port of(String word, TlsEndpoint listener, @Nullable String ssh) {
            return new Port(word, listener.host(), listener.port(), listener.preamble(), listener.serverName(), ssh);
        }

        TlsEndpoint listener(HostAccess hosts) {
            return new TlsEndpoint(host, port, preamble, serverName, hosts.tunnel(ssh));
        }
    }

    /** What a certificate is for. */
    public enum Role {
        /** The node's peers verify it by their CA file. */
        NODE,
        /** The node serves it or dials with it too. */
        EXTRA,
        /** It is a user's, and only lies in the node's folder. */
        CLIENT
    }

    /**
     * A certificate file with its key.
     *
     * @param ports the words of those that serve it
     * @param first the fingerprint that it had when it was planned; likewise the end
     * @param planned what it said then
     * @param keepsKey another certificate file has the same key file, which therefore stays as it is
     */
    public record Leaf(
            Role role,
            String certificate,
            String key,
            List<String> ports,
            String first,
            Instant firstEnd,
            CertificateProfile planned,
            boolean keepsKey) {
        public Leaf keepingKey() {
            return new Leaf(role, certificate, key, ports, first, firstEnd, planned, true);
        }

        public Leaf alsoOn(List<String> more) {
            List<String> all =
                    Stream.concat(ports.stream(), more.stream()).distinct().toList();
            return new Leaf(role, certificate, key, all, first, firstEnd, planned, keepsKey);
        }

        public String fileName() {
            return certificate.replaceFirst(".*/", "");
        }

        public CertAndKeyFiles on(Host host) {
            return new CertAndKeyFiles(host, certificate, keepsKey ? "" : key);
        }
    }

    /** Returns a node that has been found, and not yet looked at. */
    static CertNode listed(String name, NodeAddress machine, String identity, boolean server, HostAccess hosts) {
        boolean byHand = !hosts.covers(machine);
        return new CertNode(
                name, machine, identity, server, byHand, false, List.of(), List.of(), List.of(), List.of(), List.of(),
                false);
    }

    /** Returns the node as a look at it has shown it. */
    public CertNode inspected(
            boolean renewed, List<Port> open, List<Leaf> found, List<String> files, List<String> folders) {
        return new CertNode(
                name, machine, identity, server, byHand, renewed, open, found, files, folders, List.of(), false);
    }

    public CertNode with(List<Leaf> chosen, List<String> files) {
        return new CertNode(
                name,
                machine,
                identity,
                server,
                byHand,
                automatic,
                ports,
                chosen,
                files,
                caFolders,
                namesakes,
                listsOthers);
    }

    public CertNode listing(List<String> fingerprints, boolean others) {
        return new CertNode(
                name,
                machine,
                identity,
                server,
                byHand,
                automatic,
                ports,
                leaves,
                caFiles,
                caFolders,
                fingerprints,
                others);
    }

    public NodeId id() {
        return machine.id();
    }

    /** Returns the paths of its certificates, and then those of its CA files. */
    public List<String> paths() {
        return Stream.concat(leaves.stream().map(Leaf::certificate), caFiles.stream())
                .toList();
    }

    public static String names(List<CertNode> sites) {
        return PlainText.few(sites, CertNode::name);
    }

    /** Returns the certificate whose change shows that the node has reloaded. */
    public Optional<Leaf> witness() {
        return leaves.stream().filter(leaf -> !leaf.ports.isEmpty()).findFirst();
    }

    /** Returns the ports that it has, at the addresses that are known now. */
    public CertNode reachedBy(List<Port> fresh) {
        List<Port> moved = ports.stream()
                .map(port -> fresh.stream()
                        .filter(each -> each.word.equals(port.word))
                        .findFirst()
                        .orElse(port))
                .toList();
        return new CertNode(
                name,
                machine,
                identity,
                server,
                byHand,
                automatic,
                moved,
                leaves,
                caFiles,
                caFolders,
                namesakes,
                listsOthers);
    }
}
