package dev.keyturn.cert.renewal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.Durations;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Result;
import dev.keyturn.cert.authority.Authority;
import dev.keyturn.cert.journal.NodeProgress;
import dev.keyturn.cert.nodes.CertNode;
import dev.keyturn.cert.nodes.NodeCertificates;
import dev.keyturn.host.CertAndKeyFiles;
import dev.keyturn.host.Host;
import dev.keyturn.join.token.Enrolments;
import dev.keyturn.pki.file.CaBundleEditor;
import dev.keyturn.pki.file.CertificateFile;
import dev.keyturn.pki.file.Certificates;
import dev.keyturn.pki.file.Keys;
import dev.keyturn.pki.issue.CertificateProfile;
import dev.keyturn.pki.issue.CertificateRequest;
import dev.keyturn.pki.path.PathBuilder;
import dev.keyturn.pki.path.Usage;
import dev.keyturn.pki.x509.Cert;
import dev.keyturn.store.Transaction;
import dev.keyturn.store.file.PreferencesException;
import java.security.KeyPair;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Stream;

/** Brings one node to a goal through host access. If the node does not come to serve what it was given, it gets its old files back. */
final class CertInstallation {
    private final CertRun run;
    private final CertNode site;
    private final CertGoal goal;
    private final Host host;

    /** This holds the certificates in each of the node's files, by path. */
    private final Map<String, List<Cert>> disk = new HashMap<>();

    CertInstallation(CertRun run, CertNode site, CertGoal goal) {
        this.run = run;
        this.site = site;
        this.goal = goal;
        this.host = run.fleet().host(site);
    }

    /** Returns whether the node was reloaded. The gate is passed before anything is changed. */
    boolean carryOut(Runnable gate) {
        NodeCertificates before = run.look(site).requireAll(site);
        read();
        boolean interrupted = standing().unsettled();
        if (interrupted) {
            recover(before);
        }
        List<String> bundles = staleBundles();
        List<CertNode.Leaf> stale = staleLeaves();
        Optional<Boolean> listed = goal.isListedBy(site, before);
        boolean loaded = bundles.isEmpty() && listed.orElseGet(() -> goal.isLoadedBy(standing()));
        if (loaded && stale.isEmpty() && unserved(before).isEmpty() && !interrupted) {
            run.note(site, node -> reached(node, listed.isPresent() || node.witnessed()));
            return false;
        }
        gate.run();
        run.fleet().prepareReload(site, run.now().request().accepted());
        run.doing((bundles.isEmpty()
                        ? stale.isEmpty() ? "Reloading " : "Replacing the certificate of "
                        : "Changing the CA file of ")
                + site.name() + ".");
        run.commit(edit -> edit.node(site, node -> node.begun(node.goal(), loaded, "")));
        bundles.forEach(this::rewrite);
        boolean witnessed;
        Consumer<Cancellation> recovery;
        boolean reloaded = false;
        try {
            for (CertNode.Leaf leaf : stale) {
                if (!replace(leaf)) {
                    throw new KeyturnException(
                            ErrorCode.NO_AUTHORITY,
                            "Keyturn cannot sign the next " + leaf.fileName() + " of " + site.name()
                                    + ", and has no earlier one to put back",
                            "import the CA with its key or a sign command ('keyturn ca import')");
                }
            }
            // Where no port names its CAs, another certificate that comes with the CA file shows that both were loaded.
            witnessed = listed.isPresent()
                    || (loaded && standing().witnessed())
                    || !unserved(before).isEmpty()
                    || (!loaded && site.witness().filter(this::replace).isPresent());
            reloaded = true;
            recovery = run.fleet().reload(site);
            requireProof();
        } catch (PreferencesException e) {
            throw e;
        } catch (KeyturnException e) {
            throw putBack(e, reloaded);
        }
        site.leaves().forEach(leaf -> leaf.on(host).settle());
        run.commit(
                site,
                node -> reached(node, witnessed),
                run.activity("certificates-installed", site.name() + " has loaded " + describe())
                        .andThen(this::settleEnrolments));
        recovery.accept(run.cancellation);
        return true;
    }

    /** Returns whether its files still meet the goal, so that a restart would load nothing else. */
    boolean hasItsFiles() {
        read();
        return staleBundles().isEmpty() && staleLeaves().isEmpty();
    }

    private List<String> staleBundles() {
        return site.caFiles().stream().filter(path -> !goal.isMetBy(on(path))).toList();
    }

    private List<CertNode.Leaf> staleLeaves() {
        return site.leaves().stream()
                .filter(leaf -> !goal.accepts().test(leaf, on(leaf)))
                .toList();
    }

    /** A change that was cut off may be why the node does not answer, as when it has a key without its certificate. */
    static void rescue(CertRun run, CertNode site) {
        BooleanSupplier answers = () -> run.look(site).failures().isEmpty();
        if (site.byHand() || !run.now().node(site).unsettled() || answers.getAsBoolean()) {
            return;
        }
        try {
            Host host = run.fleet().host(site);
            site.leaves().forEach(leaf -> leaf.on(host).putBack());
            run.doing(site.name() + " does not answer, and has its old files back.");
            run.fleet().reload(site);
            run.cancellation.waitUntil(run.fleet().waits.proof(), answers);
        } catch (KeyturnException e) {
            run.cancellation.check();
            Logger.getLogger(CertInstallation.class.getName()).log(Level.INFO, "a node stays down", e);
        }
    }

    /** What the node serves stays; anything else that was on its way in is taken back, and made again. */
    private void recover(NodeCertificates view) {
        for (CertNode.Leaf leaf : site.leaves()) {
            if (!leaf.ports().isEmpty()
                    && view.serves(leaf, on(leaf)::equals)
                    && standing().issued().contains(on(leaf).get(0).sha256())) {
                leaf.on(host).settle();
            } else {
                leaf.on(host).putBack();
            }
        }
        read();
    }

    private void rewrite(String path) {
        Host.Seen seen = host.read(path);
        byte[] content = seen.content().orElse(new byte[0]);
        byte[] edited = CaBundleEditor.edit(content, path + " on " + site.name(), goal.trusted(), goal::drops);
        Host.Seen copy = host.read(path + "." + run.now().tag());
        if (copy.content().isEmpty() && site.caFolders().stream().noneMatch(folder -> path.startsWith(folder + "/"))) {
            host.replace(copy, content);
        }
        if (!host.replace(seen, edited)) {
            throw new KeyturnException(
                    ErrorCode.FILE_CHANGED,
                    path + " on " + site.name() + " was changed by somebody else just now",
                    "find out by whom, then resume");
        }
        read();
    }

    /** Returns false, with nothing changed, if there is no other certificate to be had. */
    private boolean replace(CertNode.Leaf leaf) {
        List<Cert> present = on(leaf);
        CertAndKeyFiles files = leaf.on(host);
        Optional<List<Cert>> trimmed = goal.trimmed(leaf, present);
        trimmed.ifPresent(chain -> files.keepKey());
        Optional<List<Cert>> next = trimmed.or(() -> recall(leaf, files, present))
                .or(() -> goal.signer().apply(present).map(authority -> issue(leaf, files, present.get(0), authority)));
        if (next.isEmpty()) {
            return false;
        }
        List<Cert> chain = next.get();
        requireTrusted(leaf, chain);
        Cert first = chain.get(0);
        List<Cert> made = first.sha256().equals(leaf.first()) || goal.recalls() ? List.of() : List.of(first);
        run.commit(site, node -> node.given(made), draft -> Enrolments.follow(draft, present.get(0), first));
        byte[] content = kept(files)
                .filter(bytes -> certificates(bytes, leaf.certificate()).equals(chain))
                .orElseGet(() -> Certificates.join(chain).getBytes(UTF_8));
        files.install(content, run.now().tag(), () -> run.fleet().processOf(site));
        disk.put(leaf.certificate(), chain);
        return true;
    }

    /** Returns the certificate file that was kept on the node, if the goal would rather have that than a new one. */
    private Optional<byte[]> kept(CertAndKeyFiles files) {
        return goal.recalls() ? files.kept(run.now().tag()) : Optional.empty();
    }

    private Optional<List<Cert>> recall(CertNode.Leaf leaf, CertAndKeyFiles files, List<Cert> present) {
        Optional<List<Cert>> kept = kept(files)
                .map(bytes -> certificates(bytes, leaf.certificate()))
                .filter(chain -> !chain.isEmpty()
                        && !chain.equals(present)
                        && chain.get(0).isValidAt(run.clock.instant())
                        && goal.accepts().test(leaf, chain))
                // Undoing a rollover must not undo a name that was added since.
                .filter(chain ->
                        !CertificateProfile.like(chain.get(0), List.of()).losesNamesOf(present.get(0))
                                || goal.signer().apply(present).isEmpty());
        kept.ifPresent(chain -> files.recallKey(run.now().tag()));
        return kept;
    }

    private List<Cert> issue(CertNode.Leaf leaf, CertAndKeyFiles files, Cert present, Authority authority) {
        RenewedCertificate successor = run.successorOf(present, authority);
        CertificateProfile profile = successor.profile(leaf);
        CertificateRequest csr = leaf.keepsKey()
                ? requestWithKeyInUse(leaf, files, profile)
                : files.makeKey(present.key())
                        .map(half -> CertificateRequest.signedBy(
                                half, files::sign, profile, "the request from " + site.name()))
                        .orElseGet(() -> {
                            KeyPair keys = Keys.generateLike(present.key());
                            run.warn("The new key of " + site.name()
                                    + " was made here and has travelled, since there is no working openssl there.");
                            files.sendKey(Keys.pem(keys.getPrivate()));
                            return CertificateRequest.of(keys, profile);
                        });
        return successor.sign(csr, site, leaf, goal, run::warn);
    }

    private CertificateRequest requestWithKeyInUse(
            CertNode.Leaf leaf, CertAndKeyFiles files, CertificateProfile profile) {
        Host.KeyFile key = host.readPublic(List.of(leaf.key())).keys().get(leaf.key());
        files.keepKey();
        return CertificateRequest.signedBy(
                key == null ? "" : key.publicPem(),
                content -> files.signWith(leaf.key(), content),
                profile,
                "the request from " + site.name());
    }
    /** CockroachDB would load a certificate that none of its peers accepts, and look healthy until their connections end. */
    private void requireTrusted(CertNode.Leaf leaf, List<Cert> chain) {
        List<Cert> roots = site.caFiles().stream()
                .filter(run.fleet()::verifiesNodesBy)
                .flatMap(path -> on(path).stream())
                .toList();
        PathBuilder chains = new PathBuilder(chain, roots, run.clock.instant());
        PathBuilder.Verdict verdict = chains.of(chain.get(0));
        Optional<String> defect = verdict.trusted()
                ? Stream.of(Usage.values())
                        .filter(usage -> usage.isAllowedBy(chain.get(0)))
                        .flatMap(usage -> chains.bar(chain.get(0), usage).stream())
                        .findFirst()
                : Optional.of(verdict.defect().isEmpty() ? "a CA on its path is not valid now" : verdict.defect());
        if (leaf.role() == CertNode.Role.NODE && !roots.isEmpty() && defect.isPresent()) {
            throw new KeyturnException(
                    ErrorCode.CHAIN_UNTRUSTED,
                    "the CA file of " + site.name() + " would not accept its next certificate: " + defect.get(),
                    "fix that file, or move the cluster to a new CA ('keyturn ca rotate')");
        }
    }

    private void requireProof() {
        AtomicReference<String> lack = new AtomicReference<>("");
        if (!Cancellation.never().waitUntil(run.fleet().waits.proof(), () -> {
            NodeCertificates view = run.look(site);
            lack.set(view.failures().entrySet().stream()
                    .map(port -> "does not answer on its " + port.getKey() + " port: "
                            + port.getValue().getMessage())
                    .findFirst()
                    .or(() -> unserved(view).stream()
                            .findFirst()
                            .map(leaf -> "does not serve the new " + leaf.fileName()))
                    .or(() -> goal.isListedBy(site, view)
                            .filter(met -> !met)
                            .map(unmet -> "does not list the CAs of its new CA file"))
                    .orElse(""));
            return requireNonNull(lack.get()).isEmpty();
        })) {
            throw new KeyturnException(
                    ErrorCode.NOT_SERVED,
                    Durations.format(run.fleet().waits.proof()) + " after its reload, " + site.name() + " "
                            + lack.get(),
                    "its log says why it did not load the files");
        }
    }

    /** A CA file stays as it is now: each step's is safe for the certificates of the step before. */
    private KeyturnException putBack(KeyturnException failure, boolean reloaded) {
        String outcome = "";
        try {
            Map<String, List<Cert>> tried = Map.copyOf(disk);
            site.leaves().forEach(leaf -> leaf.on(host).putBack());
            read();
            boolean undone = !tried.equals(disk);
            outcome = undone ? "; its old files are back" : "";
            if (undone && reloaded) {
                run.fleet().reload(site);
                if (!Cancellation.never().waitUntil(run.fleet().waits.proof(), () -> servesItsFiles(run.look(site)))) {
                    throw new KeyturnException(ErrorCode.NOT_SERVED, "it does not serve them", "");
                }
            }
            // One with files that no port shows stays unsettled, and so is reloaded in any case.
            run.commit(site, node -> node.changing(site.witness().isEmpty()), this::settleEnrolments);
        } catch (PreferencesException e) {
            throw e;
        } catch (KeyturnException e) {
            // A reload that fails a second time in the same way is not told twice.
            boolean again = e.code() == failure.code() && e.code() != ErrorCode.NOT_SERVED;
            if (outcome.isEmpty()) {
                outcome = "; its old files may not be back: " + e.getMessage();
            } else if (!again && !servesItsFiles(run.look(site))) {
                outcome += ", but " + e.getMessage();
            }
        }
        return new KeyturnException(failure.code(), failure.getMessage() + outcome, failure.hint(), failure);
    }

    private NodeProgress reached(NodeProgress node, boolean witnessed) {
        boolean proven = !site.ports().isEmpty()
                && (goal.known().isEmpty() ? site.witness().isPresent() : witnessed);
        List<String> loaded = goal.known().stream()
                .filter(ca -> site.caFiles().stream().allMatch(path -> on(path).contains(ca)))
                .map(Cert::sha256)
                .toList();
        String detail = (proven ? "it has loaded " : "no handshake can show that it has loaded ") + describe();
        return node.reached(goal.name(), loaded, witnessed, proven ? Result.PROVEN : Result.DELIVERED, detail);
    }

    private String describe() {
        List<String> parts = new ArrayList<>();
        if (!site.leaves().isEmpty()) {
            parts.add(NodePass.describe(on(site.leaves().get(0)).get(0)));
        }
        if (!site.caFiles().isEmpty() && !goal.known().isEmpty()) {
            parts.add("a file of " + PlainText.count(on(site.caFiles().get(0)).size(), "CA"));
        }
        return String.join(", and ", parts);
    }

    private void settleEnrolments(Transaction draft) {
        site.leaves().forEach(leaf -> standing().settle(draft, leaf, on(leaf)));
    }

    private boolean servesItsFiles(NodeCertificates view) {
        return view.failures().isEmpty() && unserved(view).isEmpty();
    }

    private List<CertNode.Leaf> unserved(NodeCertificates view) {
        return site.leaves().stream()
                .filter(leaf -> !view.serves(leaf, on(leaf)::equals))
                .toList();
    }

    private void read() {
        Map<String, byte[]> files = host.readPublic(site.paths()).listing().files();
        for (String path : site.paths()) {
            disk.put(path, certificates(files.getOrDefault(path, new byte[0]), path));
            if (on(path).isEmpty()) {
                throw new KeyturnException(
                        ErrorCode.FILE_UNUSABLE,
                        path + " on " + site.name() + " is missing, unreadable or damaged",
                        "fix it, then resume");
            }
        }
    }

    private List<Cert> on(String path) {
        return requireNonNull(disk.get(path));
    }

    private List<Cert> on(CertNode.Leaf leaf) {
        return on(leaf.certificate());
    }

    private NodeProgress standing() {
        return run.now().node(site);
    }

    /** Returns none if any is damaged. */
    private static List<Cert> certificates(byte[] content, String path) {
        return CertificateFile.read(content, path).intactCertificates();
    }
}
