package dev.keyturn.renewal;

import dev.keyturn.base.Json;
import dev.keyturn.pki.Cert;
import dev.keyturn.procedure.Result;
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
public record Standing(
        Site site,
        Result result,
        String detail,
        String goal,
        List<String> loaded,
        boolean witnessed,
        boolean unsettled,
        List<String> issued) {

    /** One that nothing has been done to, and that trusts these CAs. */
    public static Standing of(Site site, List<Cert> trusted) {
        return new Standing(
                site, Result.PENDING, "", "", trusted.stream().map(Cert::sha256).toList(), true, false, List.of());
    }

    public boolean isSettled() {
        return result != Result.PENDING && result != Result.FAILED;
    }

    public Standing with(Result next, String words) {
        return new Standing(site, next, words, goal, loaded, witnessed, unsettled, issued);
    }

    public Standing with(Site moved) {
        return new Standing(moved, result, detail, goal, loaded, witnessed, unsettled, issued);
    }

    Json json() {
        String holder = site.leaves().stream()
                .map(Site.Leaf::certificate)
                .findFirst()
                .or(() -> site.caFiles().stream().findFirst())
                .map(path -> "file@" + site.name() + ":" + path)
                .orElse("agent@" + site.name());
        return new Json()
                .put("holder", holder)
                .put("node", site.name())
                .put("result", result.word())
                .put("byHand", site.byHand())
                .put("detail", detail.isEmpty() ? null : detail);
    }

    Standing at(String name) {
        return new Standing(site, result, detail, name, loaded, witnessed, unsettled, issued);
    }

    Standing loading(List<String> fingerprints, boolean seen) {
        return new Standing(site, result, detail, goal, fingerprints, seen, unsettled, issued);
    }

    Standing changing(boolean begun) {
        return new Standing(site, result, detail, goal, loaded, witnessed, begun, issued);
    }

    Standing given(Cert leaf) {
        return new Standing(
                site,
                result,
                detail,
                goal,
                loaded,
                witnessed,
                unsettled,
                Stream.concat(issued.stream(), Stream.of(leaf.sha256()))
                        .distinct()
                        .toList());
    }
}
