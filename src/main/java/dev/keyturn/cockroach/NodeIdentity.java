package dev.keyturn.cockroach;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.Flags;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.pki.issue.CertificateProfile;
import dev.keyturn.pki.x509.Cert;
import dev.keyturn.pki.x509.HostNames;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Tells how a cluster's nodes recognise one another, and so what a new node's certificate and command line must say.
 *
 * @param flags those of a node's flags that bear on it, each as {@code --NAME=VALUE}
 * @param known false where no command line could be read, which takes a login
 */
public record NodeIdentity(List<String> flags, boolean known) {
    public static final NodeIdentity UNKNOWN = new NodeIdentity(List.of(), false);

    private static final String NODE = "node";
    private static final String NODE_SUBJECT = "node-cert-distinguished-name";
    private static final String ROOT_SUBJECT = "root-cert-distinguished-name";
    private static final String NODE_NAMES = "node-cert-san";
    private static final String PRINCIPALS = "cert-principal-map";
    private static final List<String> SHARED =
            List.of("cluster-name", PRINCIPALS, NODE_SUBJECT, ROOT_SUBJECT, NODE_NAMES, "root-cert-san");

    static NodeIdentity of(List<String> arguments) {
        return new NodeIdentity(
                SHARED.stream()
                        .flatMap(name ->
                                Flags.values(arguments, "--" + name).stream().map(value -> "--" + name + "=" + value))
                        .toList(),
                !arguments.isEmpty());
    }

    /** Returns whether a node without such flags takes the certificate for that user's. A scope overrules every other name. */
    public static boolean isOfUser(Cert leaf, String user) {
        List<String> scopes = leaf.extensions().uris().stream()
                .filter(uri -> uri.startsWith("crdb://"))
                .toList();
        return scopes.isEmpty()
                ? leaf.commonName().equals(user) || leaf.names(user)
                : scopes.stream().anyMatch(uri -> uri.endsWith("/user/" + user));
    }

    /** Returns whether the node compares whole subjects. Either flag has it do that for every peer. */
    public boolean fixesSubjects() {
        return has(NODE_SUBJECT) || has(ROOT_SUBJECT);
    }

    /** Returns whether a certificate that is not called "node" may be a node's. */
    public boolean renamesNodes() {
        return fixesSubjects() || has(NODE_NAMES) || has(PRINCIPALS);
    }

    /** Returns whether a node with these flags takes the certificate for that of a peer. */
    public boolean takesForNode(Cert leaf) {
        if (has(NODE_SUBJECT) || has(NODE_NAMES)) {
            return (has(NODE_SUBJECT)
                            && CockroachProfiles.node(List.of(NODE))
                                    .withSubject(value(NODE_SUBJECT))
                                    .filter(wanted -> wanted.hasSubjectOf(leaf))
                                    .isPresent())
                    || (has(NODE_NAMES)
                            && namesInFlag().stream()
                                    .allMatch(name -> leaf.names(name)
                                            || leaf.extensions().uris().contains(name)));
        }
        // With only the flag for root, a node compares its peers' subjects with its own.
        return fixesSubjects()
                || isOfUser(leaf, NODE)
                || Flags.values(flags, "--" + PRINCIPALS).stream()
                        .flatMap(map -> Stream.of(map.split(",", -1)))
                        .filter(entry -> entry.endsWith(":" + NODE))
                        .anyMatch(entry -> isOfUser(leaf, entry.substring(0, entry.lastIndexOf(':'))));
    }

    /** Returns the certificate for a new node with these names, beside peers that serve those certificates. */
    public CertificateProfile profile(List<String> hosts, List<Cert> peers) {
        List<String> names = new ArrayList<>(hosts);
        names.addAll(requiredNames());
        Optional<Cert> peerToCopy = peerToCopy(peers);
        if (!known
                && peerToCopy
                        .filter(peer -> !peer.commonName().equals(NODE) && isOfUser(peer, NODE))
                        .isPresent()) {
            names.add(NODE);
        }
        CertificateProfile usual =
                CockroachProfiles.node(names.stream().distinct().toList());
        CertificateProfile profile = has(NODE_SUBJECT)
                ? usual.withSubject(value(NODE_SUBJECT))
                        .orElseThrow(() -> unusable(NODE_SUBJECT))
                        .withExactSubject(true)
                : peerToCopy
                        .map(peer -> usual.withSubjectOf(peer).withExactSubject(fixesSubjects()))
                        .orElse(usual);
        if (profile.subjectText().chars().anyMatch(Character::isISOControl)) {
            throw new KeyturnException(
                    ErrorCode.COCKROACH_ERROR,
                    "the nodes' subject has a control character, which cannot be passed on in a command",
                    "make this node's certificate as you made the others'");
        }
        return profile;
    }

    /** Returns the warning, if the peers' certificates suggest flags that could not be read. */
    public Optional<String> unreadFlagsWarning(List<Cert> peers) {
        return known || peers.stream().allMatch(peer -> isOfUser(peer, NODE))
                ? Optional.empty()
                : Optional.of(
                        "The nodes' certificates are not called 'node', and their flags cannot be read without a login."
                                + " Start the new node with the same --" + NODE_SUBJECT + ", --" + NODE_NAMES + " or --"
                                + PRINCIPALS + " as they have.");
    }

    /** Returns a peer whose subject all have, unless that is one host's own name or is known not to be needed. */
    private Optional<Cert> peerToCopy(List<Cert> peers) {
        if (peers.stream().map(Cert::subject).distinct().count() != 1) {
            return Optional.empty();
        }
        Cert peer = peers.get(0);
        boolean ownName = peers.size() == 1 && peer.names(peer.commonName());
        return Optional.of(peer)
                .filter(each -> fixesSubjects() || (!known && (each.commonName().equals(NODE) || !ownName)));
    }

    /** Returns the names that a node's certificate needs, all of them and in this very spelling. */
    private List<String> requiredNames() {
        for (String name : namesInFlag()) {
            if (!name.contains("://")) {
                if (HostNames.parse(List.of(name)).size() != 1) {
                    throw unusable(NODE_NAMES);
                }
            } else if (!name.matches("[\\w+.-]+://[\\w.~/:%+=-]+")) {
                throw unusable(NODE_NAMES);
            }
        }
        return namesInFlag();
    }

    /** The flag has entries such as {@code DNS=db.example.com}. */
    private List<String> namesInFlag() {
        return Stream.of(value(NODE_NAMES).split(",", -1))
                .filter(entry -> !entry.isBlank())
                .map(entry -> entry.replaceFirst("[^=]*=", "").strip())
                .toList();
    }

    private boolean has(String flag) {
        return !value(flag).isEmpty();
    }

    private String value(String flag) {
        return CockroachNode.flag(flags, flag);
    }

    private KeyturnException unusable(String flag) {
        return new KeyturnException(
                ErrorCode.COCKROACH_ERROR,
                "Keyturn cannot make a certificate that fits the nodes' --" + flag + ", '"
                        + PlainText.shorten(PlainText.line(value(flag)), 200) + "'",
                "make this node's certificate as you made the others'");
    }
}
