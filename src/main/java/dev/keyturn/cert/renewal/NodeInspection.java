package dev.keyturn.cert.renewal;

import static java.util.Objects.requireNonNull;

import dev.keyturn.base.Blocker;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.NotChecked;
import dev.keyturn.cert.nodes.CertNode;
import dev.keyturn.cert.nodes.ClusterNodes;
import dev.keyturn.cert.nodes.NodeCertificates;
import dev.keyturn.cockroach.KeyPermissionRule;
import dev.keyturn.consul.tls.ConsulTlsChecks;
import dev.keyturn.host.CertAndKeyFiles;
import dev.keyturn.host.Host;
import dev.keyturn.pki.file.CertificateFile;
import dev.keyturn.pki.file.KeyNames;
import dev.keyturn.pki.issue.CertificateProfile;
import dev.keyturn.pki.x509.Cert;
import dev.keyturn.pki.x509.PublicKeyInfo;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Looks at one node's ports and files for a plan. It changes nothing, and no private key leaves the node. */
final class NodeInspection {
    private final ClusterNodes fleet;
    private final CertNode site;
    private final PlanDraft draft;
    private final Map<String, List<Cert>> chains = new HashMap<>();
    private final Map<String, List<Cert>> bundles = new HashMap<>();
    private final Map<String, Blocker> obstacles = new HashMap<>();
    private final List<String> caFiles = new ArrayList<>();
    private final List<String> caFolders = new ArrayList<>();

    NodeInspection(PlanDraft draft, CertNode site) {
        this.draft = draft;
        this.fleet = draft.fleet;
        this.site = site;
    }

    /** Returns empty for a node that cannot be looked at, which then blocks the plan. */
    Optional<InspectedNode> run() {
        String down = draft.census.down().get(site.name());
        if (down != null) {
            return blockAsDown(down);
        }
        try {
            ClusterNodes.Layout layout = fleet.layout(site);
            NodeCertificates view = fleet.look(layout.ports());
            if (view.silence().isPresent()) {
                return blockAsDown(view.silence().get());
            }
            view.failures()
                    .forEach((port, failure) ->
                            draft.skip(new NotChecked(site.name(), "its " + port + " port: " + failure.getMessage())));
            layout.blockers().forEach(draft::add);
            if (site.byHand() && draft.request.out() == null) {
                draft.block(
                        ErrorCode.NO_HOST_ACCESS,
                        "Keyturn has no host access to " + site.name(),
                        "add it ('keyturn host add'), or name a folder for files that you install by hand (--out D)");
            }
            List<CertNode.Leaf> leaves = new ArrayList<>();
            layout.pairs().forEach(pair -> leaf(pair, view).ifPresent(leaf -> add(leaves, leaf)));
            if (!site.byHand()) {
                layout.caFiles().forEach(this::readBundles);
            }
            List<CertNode.Port> open = new ArrayList<>(layout.ports());
            open.removeIf(port -> !view.handshakes().containsKey(port.word()));
            CertNode found = site.inspected(
                    layout.automatic(),
                    List.copyOf(open),
                    List.copyOf(leaves),
                    site.byHand() ? layout.caFiles() : List.copyOf(caFiles),
                    List.copyOf(caFolders));
            if (!site.byHand()) {
                // The layout has told of those that could be accepted.
                fleet.prepareReload(found, EnumSet.allOf(ErrorCode.class));
            }
            return Optional.of(new InspectedNode(found, view, chains, bundles, obstacles, layout.hiddenFiles()));
        } catch (KeyturnException e) {
            Optional<String> silence = fleet.look(fleet.ports(site)).silence();
            if (silence.isPresent()) {
                return blockAsDown(silence.get());
            }
            Blocker blocker = Blocker.ofHost(site.name(), e);
            if (blocker.code().canBeAccepted()) {
                draft.block(ErrorCode.NODE_UNUSABLE, site.name() + " cannot be looked at: " + e.getMessage(), e.hint());
            } else {
                draft.add(blocker);
            }
            return Optional.empty();
        }
    }

    private Optional<InspectedNode> blockAsDown(String why) {
        draft.blockAsDown(site, ", or out of reach: " + why);
        return Optional.empty();
    }

    private Optional<CertNode.Leaf> leaf(ClusterNodes.Pair pair, NodeCertificates view) {
        List<String> ports = pair.ports().stream()
                .filter(word -> view.chains(List.of(word)).stream()
                        .anyMatch(chain -> !ConsulTlsChecks.isAutomatic(chain.get(0))))
                .toList();
        List<Cert> served = view.chains(ports).stream().findFirst().orElse(List.of());
        if (site.byHand() && served.isEmpty()) {
            if (pair.role() == CertNode.Role.NODE) {
                draft.block(
                        ErrorCode.NODE_UNUSABLE,
                        "no port of " + site.name() + " shows its certificate",
                        "give Keyturn host access to it ('keyturn host add')");
            }
            return Optional.empty();
        }
        List<Cert> chain = served;
        String key = KeyNames.usual(pair.certificate());
        if (!site.byHand()) {
            Host host = fleet.host(site);
            List<Cert> disk =
                    read(host, pair.certificate(), host.readPublic(List.of(requireAbsolute(pair.certificate()))));
            requireExpected(pair.certificate(), disk, served);
            key = findKey(host, pair, disk.get(0));
            chain = served.isEmpty() ? disk : served;
        }
        chains.put(pair.certificate(), chain);
        Cert own = chain.get(0);
        if (!site.server() && own.extensions().dnsNames().stream().anyMatch(name -> name.startsWith("server."))) {
            warn("The certificate of the client %s has a server's name, and so will its replacement.");
        }
        // A web port's own certificate is shown to no peer.
        boolean presented = pair.role() == CertNode.Role.NODE || pair.ports().isEmpty();
        CertificateProfile planned =
                CertificateProfile.like(own, List.of()).withExactSubject(presented && fleet.fixesSubjects(site));
        return Optional.of(new CertNode.Leaf(
                pair.role(), pair.certificate(), key, ports, own.sha256(), own.notAfter(), planned, false));
    }

    /** Two names for the same two files are one pair. */
    private void add(List<CertNode.Leaf> leaves, CertNode.Leaf next) {
        for (int i = 0; i < leaves.size() && !site.byHand() && !next.key().isEmpty(); i++) {
            CertNode.Leaf earlier = leaves.get(i);
            if (earlier.first().equals(next.first())) {
                CertAndKeyFiles.Inodes own = next.on(fleet.host(site)).inodes();
                CertAndKeyFiles.Inodes other = earlier.on(fleet.host(site)).inodes();
                if (own.equals(other)) {
                    leaves.set(i, earlier.alsoOn(next.ports()));
                    return;
                }
                if (own.certificate().equals(other.certificate())) {
                    Blocker shared = irreplaceable(
                            next.certificate(),
                            ": it is also " + earlier.certificate() + ", whose key is another file");
                    Stream.of(earlier, next).forEach(leaf -> obstacles.put(leaf.certificate(), shared));
                }
            }
        }
        leaves.add(next);
    }

    /** The place is a CA file, or a folder of them. */
    private void readBundles(String place) {
        try {
            Host host = fleet.host(site);
            Host.PublicFiles files = host.readPublic(List.of(requireAbsolute(place)));
            Host.Listing listing = files.listing();
            if (listing.files().containsKey(place)
                    || listing.missing().contains(place)
                    || !listing.unreadable().isEmpty()) {
                bundles.put(place, read(host, place, files));
                caFiles.add(place);
                if (files.keys().containsKey(place)) {
                    obstacles.put(place, irreplaceable(place, ": it holds a private key beside the CAs"));
                }
            } else {
                readFolder(host, place, files);
            }
        } catch (KeyturnException e) {
            caFiles.add(place);
            obstacles.put(place, Blocker.ofHost(site.name(), e));
        }
    }

    /** Consul loads every file below it. Of several names for one file, the file's own counts. */
    private void readFolder(Host host, String folder, Host.PublicFiles files) {
        Host.Listing listing = files.listing();
        caFolders.add(folder);
        listing.files().forEach((path, content) -> {
            List<Cert> cas = CertificateFile.read(content, path).intactCertificates();
            if (!cas.isEmpty() && !listing.files().containsKey(listing.links().getOrDefault(path, ""))) {
                // The system's folder has hundreds, and only the cluster's own are ever written.
                boolean own = chains.isEmpty()
                        || chains.values().stream()
                                .anyMatch(chain -> draft.authorities().leadsTo(chain, cas));
                bundles.put(path, own ? read(host, path, files) : cas);
                caFiles.add(path);
            }
        });
        host.list(folder).stream()
                .filter(name -> name.endsWith("/"))
                .map(name -> folder + "/" + name.substring(0, name.length() - 1))
                .filter(below -> !listing.links().containsKey(below))
                .forEach(this::readBundles);
    }

    private String requireAbsolute(String path) {
        if (!path.startsWith("/")) {
            throw unusable(path, "cannot be found without the server's process");
        }
        return path;
    }

    private List<Cert> read(Host host, String path, Host.PublicFiles files) {
        byte[] content = files.listing().files().get(path);
        if (content == null) {
            String why = files.listing().unreadable().stream()
                    .findFirst()
                    .map(each -> "cannot be read: " + each.message())
                    .orElse("is a folder, and Keyturn changes only files");
            throw unusable(path, files.listing().missing().contains(path) ? "is missing" : why);
        }
        List<Cert> certificates = CertificateFile.read(content, path).intactCertificates();
        if (certificates.isEmpty()) {
            throw unusable(path, "is damaged, or has no certificate");
        }
        // A file with a key is never fetched. What keeps it from being replaced is found together with the key.
        if (!files.keys().containsKey(path)) {
            host.read(path).obstacle().ifPresent(why -> obstacles.put(path, irreplaceable(path, ": " + why)));
        }
        return certificates;
    }

    private KeyturnException unusable(String path, String why) {
        return new KeyturnException(
                ErrorCode.FILE_UNUSABLE,
                path + " on " + site.name() + " " + why,
                "fix that, or check that host's access and its sudo");
    }

    private Blocker irreplaceable(String path, String why) {
        return Blocker.ofHost(site.name(), unusable(path, "cannot be replaced" + why));
    }

    private void warn(String warning) {
        draft.warn(site.name(), warning);
    }

    /** A file that is not yet loaded is accepted if it is the same certificate in all but its key and dates. */
    private void requireExpected(String path, List<Cert> disk, List<Cert> served) {
        Cert own = disk.get(0);
        Cert shown = served.isEmpty() ? own : served.get(0);
        CertificateProfile profile = CertificateProfile.like(own, List.of());
        boolean differs = !CertificateProfile.like(shown, List.of()).covers(profile) || profile.losesNamesOf(shown);
        if (own.isAuthority() || (!served.isEmpty() && differs)) {
            obstacles.put(
                    path,
                    new Blocker(
                            ErrorCode.FILE_DIFFERS,
                            path + " on " + site.name() + " is not the certificate that it serves: it is for "
                                    + own.hosts(),
                            "check that the host access leads to this node; if the file is meant, reload the node first"));
        } else if (!served.isEmpty() && !disk.equals(served)) {
            warn("The certificate file of %s is not the one that is served. It is replaced, and kept, all the same.");
        }
    }

    private String findKey(Host host, ClusterNodes.Pair pair, Cert leaf) {
        String folder = pair.certificate().replaceFirst("[^/]*$", "");
        List<String> likely = new ArrayList<>(pair.keys());
        String given = draft.request.key();
        if (given != null && pair.role() != CertNode.Role.CLIENT) {
            likely.add(site.machine().fill(given));
        }
        likely.removeIf(path -> !path.startsWith("/"));
        Map<String, Host.KeyFile> keys = host.readPublic(
                        Stream.concat(likely.stream(), Stream.of(folder)).toList())
                .keys();
        likely.addAll(KeyNames.beside(pair.certificate()));
        likely.retainAll(keys.keySet());
        List<String> fitting = keys.entrySet().stream()
                .filter(each -> !each.getKey().contains(".keyturn-")
                        && PublicKeyInfo.fromPem(each.getValue().publicPem())
                                .filter(half -> half.id().equals(leaf.key().id()))
                                .isPresent())
                .map(Map.Entry::getKey)
                .toList();
        boolean comparable =
                keys.values().stream().anyMatch(each -> !each.publicPem().isBlank());
        Optional<String> key = likely.stream()
                .filter(path -> !comparable || fitting.contains(path))
                .findFirst()
                .or(() -> fitting.stream().filter(path -> fitting.size() == 1).findFirst())
                // A copy of the key elsewhere is of no use: the server reads the one that it is configured with.
                .filter(path -> pair.keys().stream().noneMatch(keys::containsKey)
                        || pair.keys().contains(path));
        if (key.isEmpty()) {
            obstacles.putIfAbsent(
                    pair.certificate(),
                    new Blocker(
                            ErrorCode.KEY_NOT_FOUND,
                            "the key of " + pair.certificate() + " on " + site.name() + " was not found"
                                    + (likely.isEmpty() ? "" : ": " + likely.get(0) + " is another"),
                            fleet.hasFixedKeyNames()
                                    ? "put it back beside the certificate, or give that host sudo"
                                    : "name its path on the node (--key PATH), or give that host sudo"));
            return "";
        }
        if (!comparable) {
            warn("There is no working openssl on %s. The new key is made here, and will travel.");
        }
        Host.KeyFile file = requireNonNull(keys.get(key.get()));
        KeyPermissionRule.Verdict verdict = fleet.verdictOn(site, key.get(), file);
        if (verdict == KeyPermissionRule.Verdict.REFUSES) {
            draft.block(
                    ErrorCode.FILE_UNUSABLE,
                    key.get() + " on " + site.name() + " is open to others, with which CockroachDB does not reload",
                    "chmod 600 it");
        } else if (verdict == KeyPermissionRule.Verdict.UNKNOWN) {
            warn(
                    "A group can read a key of %s. CockroachDB reloads only if that group is its own, which could not be checked.");
        }
        boolean exposed = file.mode().matches(".{6}r..");
        if (exposed) {
            warn(
                    "Every user on %s can read its key. The new key will be for the server's user alone, and so will the copy of the old one.");
        }
        new CertAndKeyFiles(host, pair.certificate(), key.get())
                .obstacle(exposed ? fleet.processOf(site) : "")
                .ifPresent(why -> obstacles.putIfAbsent(
                        pair.certificate(), irreplaceable(pair.certificate(), " with its key: " + why)));
        return key.get();
    }
}
