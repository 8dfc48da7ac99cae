package dev.keyturn.cert.inventory;

import dev.keyturn.store.CacheFile;
import dev.keyturn.store.Section;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;

/** The newest scan of each cluster, and of the watched files and addresses. */
public record LastScans(List<ScanResult> all) {
    public static final CacheFile<LastScans> FILE =
            new CacheFile<>("last-scan", new Section<>("scans", LastScans.class, new LastScans(List.of())));

    public LastScans with(List<ScanResult> newer) {
        List<String> replaced = newer.stream().map(ScanResult::scope).toList();
        Stream<ScanResult> kept = all.stream().filter(scan -> !replaced.contains(scan.scope()));
        return new LastScans(Stream.concat(kept, newer.stream()).toList());
    }

    public LastScans only(Collection<String> scopes) {
        return new LastScans(
                all.stream().filter(scan -> scopes.contains(scan.scope())).toList());
    }
}
