package dev.keyturn.cert.renewal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Result;
import dev.keyturn.base.file.OutputFolder;
import dev.keyturn.cert.journal.CertRotation;
import dev.keyturn.cert.journal.NodeProgress;
import dev.keyturn.cert.nodes.CertNode;
import dev.keyturn.cert.nodes.NodeCertificates;
import dev.keyturn.join.token.Enrolments;
import dev.keyturn.pki.file.CertificateFile;
import dev.keyturn.pki.file.Certificates;
import dev.keyturn.pki.file.KeyNames;
import dev.keyturn.pki.file.Keys;
import dev.keyturn.pki.issue.CertificateRequest;
import dev.keyturn.pki.x509.Cert;
import java.nio.file.Path;
import java.security.KeyPair;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Brings a node without host access to a goal: it exports the node's files with instructions, and watches its handshakes. */
record ManualInstall(CertRun run, CertNode site, CertGoal goal) {
    private static final String INSTRUCTIONS = "INSTRUCTIONS.txt";

    /** Exports what the node lacks, unless that has been done. */
    void offer() {
        NodeCertificates view = run.look(site).requireAll(site);
        if (!tickOff(view) && (!standing().awaits(goal.name()) || !folder().has(INSTRUCTIONS))) {
            export(view);
        }
    }

    /** Returns whether it has yet to be seen with the files of a later goal, which have all that this one wants. */
    boolean isFurther() {
        return standing().unsettled()
                && !standing().goal().equals(goal.name())
                && goal.isListedBy(site, run.look(site)).orElse(true);
    }

    /** Takes the keys and the instructions of an export that is no longer to be installed out of its folder. */
    static void withdraw(CertRotation rotation, NodeProgress node) {
        String out = rotation.request().out();
        if (out != null && node.site().byHand() && node.unsettled()) {
            OutputFolder folder = folder(out, node.goal(), node.site());
            folder.delete(INSTRUCTIONS);
            node.site().leaves().forEach(leaf -> folder.delete(keyName(leaf)));
        }
    }

    /** Returns whether the node has reached the goal. */
    boolean tickOff() {
        return tickOff(run.look(site));
    }

    private boolean tickOff(NodeCertificates view) {
        NodeProgress node = standing();
        boolean exported = node.awaits(goal.name());
        Optional<Boolean> listed = goal.isListedBy(site, view);
        boolean witnessed = exported
                && site.witness().filter(leaf -> servesExported(leaf, view)).isPresent();
        boolean confirmed = exported && run.isConfirmed(site, goal.name());
        boolean known = goal.isLoadedBy(node);
        if (!view.failures().isEmpty()
                || !goal.unmetBy(site, view).isEmpty()
                || !listed.orElse(witnessed || confirmed || known)) {
            return false;
        }
        boolean proven = listed.isPresent() || witnessed || (known && node.witnessed());
        List<String> loaded = known
                ? node.loaded()
                : goal.known().stream()
                        .filter(ca -> !goal.drops(ca))
                        .map(Cert::sha256)
                        .toList();
        String proof = site.witness()
                .map(leaf -> "it serves " + NodePass.describe(served(leaf, view).get(0)))
                .orElse("it lists the CAs");
        Result result = proven ? Result.PROVEN : Result.CONFIRMED;
        NodeProgress reached =
                node.reached(goal.name(), loaded, proven, result, proven ? proof : "you said that it has its files");
        if (exported) {
            site.leaves().forEach(leaf -> folder().delete(keyName(leaf)));
            run.commit(
                    site,
                    each -> reached,
                    run.activity("certificates-installed", site.name() + " has been given its files by hand")
                            .andThen(draft ->
                                    site.leaves().forEach(leaf -> node.settle(draft, leaf, served(leaf, view)))));
        } else {
            run.note(site, each -> reached);
        }
        return true;
    }

    private void export(NodeCertificates view) {
        OutputFolder folder = folder();
        folder.requireWritable();
        Map<String, String> files = new LinkedHashMap<>();
        List<String> steps = new ArrayList<>(
                List.of(
                        "Keep a copy of every file that you replace, and keep each one's owner and mode. A key and its copy must be for the server's user alone (chmod 600); delete the copy after 7 days."));
        Optional<Boolean> listed = goal.isListedBy(site, view);
        boolean loaded = listed.orElseGet(() -> goal.isLoadedBy(standing()));
        if (!loaded) {
            String name = run.fleet().saved.caFileName();
            Set<Cert> bundle = new LinkedHashSet<>(goal.trusted());
            bundle.addAll(goal.known());
            bundle.removeIf(goal::drops);
            files.put(name, Certificates.join(bundle));
            steps.add("Put " + name + " in place of "
                    + site.caFiles().stream().findFirst().orElse("its CA file") + ". If that has other CAs than "
                    + PlainText.few(goal.known(), ca -> "'" + ca.name() + "'") + ", add them.");
        }
        List<CertNode.Leaf> stale = goal.unmetBy(site, view);
        List<CertNode.Leaf> wanted = !stale.isEmpty() || loaded || listed.isPresent()
                ? stale
                : site.witness().stream().toList();
        Map<Cert, Cert> successors = new HashMap<>();
        for (CertNode.Leaf leaf : wanted) {
            List<Cert> present = served(leaf, view);
            Optional<List<Cert>> next = goal.trimmed(leaf, present)
                    .or(() -> goal.signer().apply(present).map(authority -> {
                        RenewedCertificate successor = run.successorOf(present.get(0), authority);
                        KeyPair keys = Keys.generateLike(present.get(0).key());
                        files.put(keyName(leaf), Keys.pem(keys.getPrivate()).reveal());
                        CertificateRequest csr = CertificateRequest.of(keys, successor.profile(leaf));
                        return successor.sign(csr, site, leaf, goal, run::warn);
                    }));
            if (next.isPresent()) {
                successors.put(present.get(0), next.get().get(0));
                files.put(certificateName(leaf), Certificates.join(next.get()));
                steps.add("Put " + certificateName(leaf) + " in place of " + leaf.certificate()
                        + (files.containsKey(keyName(leaf))
                                ? ", and " + keyName(leaf) + " in place of its key. The key is secret: carry it safely."
                                : ". Its key stays."));
            } else if (!goal.accepts().test(leaf, present)) {
                steps.add("Put back the " + leaf.fileName() + " and the key that it had before.");
            }
        }
        boolean blind = !loaded && listed.isEmpty() && successors.isEmpty();
        steps.add("Only then, " + run.fleet().reloading() + ". Do one node at a time.");
        steps.add("Run: keyturn rotation resume " + run.now().id()
                + (blind ? " --confirm " + PlainText.shellWord(site.name()) : ""));
        String detail = "its files are in " + folder + (blind ? "; no handshake can show them, so confirm it" : "");
        run.commit(
                site,
                node -> node.begun(goal.name(), loaded, detail).given(successors.values()),
                run.activity("certificates-exported", "Wrote the files of " + site.name() + " to " + folder)
                        .andThen(draft ->
                                successors.forEach((before, after) -> Enrolments.follow(draft, before, after))));
        // The instructions go last, and so say that the rest is whole.
        folder.delete(INSTRUCTIONS);
        files.forEach(folder::write);
        String heading = "On " + site.name() + " (" + site.machine().address() + ") of "
                + run.now().cluster() + ":";
        StringBuilder text = new StringBuilder(PlainText.line(heading)).append("\n\n");
        for (int i = 0; i < steps.size(); i++) {
            text.append(i + 1).append(". ").append(PlainText.line(steps.get(i))).append('\n');
        }
        folder.write(INSTRUCTIONS, text.toString());
    }

    /** It is the last that was made for the node, and so came with this goal's CA file. */
    private boolean servesExported(CertNode.Leaf leaf, NodeCertificates view) {
        return folder().read(certificateName(leaf))
                .map(bytes -> CertificateFile.read(bytes, leaf.certificate()).certificates())
                .filter(chain -> !view.chains(leaf.ports()).isEmpty() && view.serves(leaf, chain::equals))
                .isPresent();
    }

    private OutputFolder folder() {
        String out = run.now().request().out();
        if (out == null) {
            throw new KeyturnException(
                    ErrorCode.NO_HOST_ACCESS,
                    "Keyturn has no host access to " + site.name(),
                    "name a folder for files that you install by hand (--out D)");
        }
        return folder(out, goal.name(), site);
    }

    private static OutputFolder folder(String out, String goal, CertNode site) {
        return new OutputFolder(Path.of(out).resolve(goal).resolve(plain(site.name())));
    }

    private NodeProgress standing() {
        return run.now().node(site);
    }

    private static List<Cert> served(CertNode.Leaf leaf, NodeCertificates view) {
        return view.chains(leaf.ports()).get(0);
    }

    private static String certificateName(CertNode.Leaf leaf) {
        return plain(leaf.fileName());
    }

    private static String keyName(CertNode.Leaf leaf) {
        return KeyNames.usual(certificateName(leaf));
    }

    /** A node may be called anything, and tells its own paths. */
    private static String plain(String name) {
        String plain = name.replaceAll("^[^A-Za-z0-9]|[^A-Za-z0-9._-]", "_");
        return plain.equals(name) && !name.isEmpty()
                ? name
                : plain + "-" + Certificates.sha256(name.getBytes(UTF_8)).substring(0, 8);
    }
}
