package dev.keyturn.cert.journal;

import dev.keyturn.base.Json;
import dev.keyturn.base.Result;
import dev.keyturn.cert.authority.SignedCertificates;
import dev.keyturn.cert.nodes.CertNode;
import dev.keyturn.join.token.Enrolments;
import dev.keyturn.pki.x509.Cert;
import dev.keyturn.store.Transaction;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;

/**
 * How far one node has come.
 *
 * @param goal the name of the last one that it was seen to have reached, or that its files were exported for
 * @param loaded the fingerprints of the CAs that it is known to have loaded; none while its CA file changes
 * @param witnessed a handshake showed that, and not merely a reload that reported no error
 * @param unsettled a change has begun, and has been neither proven nor undone
 * @param issued the fingerprints of the certificates that were made for it
 */
public record NodeProgress(
        CertNode site,
        Result result,
        String detail,
        String goal,
        List<String> loaded,
        boolean witnessed,
        boolean unsettled,
        List<String> issued) {

    /** Returns the progress of a node that nothing has been done to, and that trusts these CAs. */
    public static NodeProgress of(CertNode site, List<Cert> trusted) {
        return new NodeProgress(
                site, Result.PENDING, "", "", trusted.stream().map(Cert::sha256).toList(), true, false, List.of());
    }

    public boolean isSettled() {
        return result != Result.PENDING && result != Result.FAILED;
    }

    /** Returns whether its change toward that goal has begun, and has not been proven. */
    public boolean awaits(String name) {
        return unsettled && goal.equals(name);
    }

    public NodeProgress with(Result next, String words) {
        return new NodeProgress(site, next, words, goal, loaded, witnessed, unsettled, issued);
    }

    public NodeProgress with(CertNode moved) {
        return new NodeProgress(moved, result, detail, goal, loaded, witnessed, unsettled, issued);
    }

    /** Notes that the file has this chain for good, in place of the one that it had and of any that was made for it. */
    public void settle(Transaction draft, CertNode.Leaf leaf, List<Cert> chain) {
        Enrolments.settle(draft, chain.get(0));
        SignedCertificates.follow(
                draft,
                entry -> entry.sha256().equals(leaf.first())
                        || (issued.contains(entry.sha256())
                                && entry.subject().equals(chain.get(0).subject())),
                chain);
    }

    Json json() {
        String holder = site.paths().stream()
                .findFirst()
                .map(path -> "file@" + site.name() + ":" + path)
                .orElse("agent@" + site.name());
        return new Json()
                .put("holder", holder)
                .put("node", site.name())
                .put("result", result.word())
                .put("byHand", site.byHand())
                .put("detail", detail.isEmpty() ? null : detail);
    }

    /** Ends a change, or notes that none was needed. */
    public NodeProgress reached(String name, List<String> fingerprints, boolean seen, Result next, String words) {
        return new NodeProgress(site, next, words, name, fingerprints, seen, false, issued);
    }

    public NodeProgress changing(boolean begun) {
        return new NodeProgress(site, result, detail, goal, loaded, witnessed, begun, issued);
    }

    public NodeProgress given(Collection<Cert> leaves) {
        List<String> all = Stream.concat(issued.stream(), leaves.stream().map(Cert::sha256))
                .distinct()
                .toList();
        return new NodeProgress(site, result, detail, goal, loaded, witnessed, unsettled, all);
    }

    /** Begins a change. Unless its CA file stays, nothing is known any more of the CAs that it has loaded. */
    public NodeProgress begun(String name, boolean keepsCas, String words) {
        List<String> known = keepsCas ? loaded : List.of();
        return new NodeProgress(site, Result.PENDING, words, name, known, keepsCas && witnessed, true, issued);
    }
}
