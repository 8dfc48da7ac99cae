package dev.keyturn.cert.authority;

import static java.util.Objects.requireNonNullElse;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.pki.path.PathBuilder;
import dev.keyturn.pki.x509.Cert;
import dev.keyturn.store.Section;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The preferences' section of CAs that can sign, oldest first. Removing a cluster leaves them, since a key may have no other copy. */
public record Authorities(List<Authority> all) {
    public static final Section<Authorities> SECTION =
            new Section<>("authorities", Authorities.class, new Authorities(List.of()));

    /** Replaces the entry of the same certificate. A key is never given up for a command this way. */
    public Authorities with(Authority authority) {
        if (authority.keyPem() == null
                && find(authority.sha256()).map(Authority::keyPem).isPresent()) {
            throw new KeyturnException(
                    ErrorCode.KEY_PRESENT,
                    "Keyturn has the key of '" + authority.name() + "', and a command would replace it",
                    "back the CA up and remove it first");
        }
        return new Authorities(Stream.concat(without(authority).all.stream(), Stream.of(authority))
                .toList());
    }

    /** Returns them with a later certificate of a root in place of the present one. */
    public Authorities under(Cert renewed) {
        Map<String, Authority> distinct = new LinkedHashMap<>();
        all.stream()
                .map(each -> each.under(renewed))
                .forEach(each -> distinct.merge(
                        each.sha256(), each, (first, second) -> first.keyPem() == null ? second : first));
        return new Authorities(List.copyOf(distinct.values()));
    }

    public Authorities without(Authority authority) {
        String gone = authority.sha256();
        return new Authorities(
                all.stream().filter(each -> !each.sha256().equals(gone)).toList());
    }

    /** Finds a CA by its name or the start of its fingerprint or, given neither, the only one. A cluster narrows the choice. */
    public Authority choose(@Nullable String typed, @Nullable String cluster) {
        String prefix = requireNonNullElse(typed, "").replace(":", "").toLowerCase(Locale.ROOT);
        List<Authority> matching = all.stream()
                .filter(each -> cluster == null || cluster.equals(each.cluster()))
                .filter(each -> typed == null
                        || each.name().equals(typed)
                        || (!prefix.isEmpty() && each.sha256().startsWith(prefix)))
                .toList();
        if (matching.size() == 1) {
            return matching.get(0);
        }
        String wanted = (typed == null ? "" : " '" + typed + "'") + (cluster == null ? "" : " for " + cluster);
        throw new BadInputException(
                matching.isEmpty()
                        ? "there is no CA" + wanted + " that Keyturn can sign with"
                        : "there are several CAs",
                all.isEmpty()
                        ? "add one with 'keyturn ca import' or 'keyturn ca create'"
                        : "name one by the start of its fingerprint, as 'keyturn ca list' shows it (--ca, for 'ca issue'), or name its cluster");
    }

    public Optional<Authority> find(String sha256) {
        return all.stream().filter(each -> each.sha256().equals(sha256)).findFirst();
    }

    /** Returns the newest that these roots trust, the cluster's own before any other. */
    public Optional<Authority> trustedBy(String cluster, Collection<Cert> bundle, Instant now) {
        return all.stream()
                .filter(each -> each.end().isAfter(now) && each.isTrustedBy(bundle, now))
                .max(Comparator.comparing((Authority each) -> cluster.equals(each.cluster()))
                        .thenComparing(each -> each.certificate().notBefore())
                        .thenComparing(all::indexOf));
    }

    /** Returns the CA that signed the chain's leaf or, failing that, another below the same root. */
    public Optional<Authority> signerOf(List<Cert> chain, List<Cert> roots, Instant now) {
        List<Authority> valid = all.stream()
                .filter(each -> each.end().isAfter(now))
                .sorted(Comparator.comparing(Authority::end).reversed())
                .toList();
        List<Cert> above = roots.stream()
                .filter(root -> PathBuilder.leadsTo(chain, List.of(root)))
                .toList();
        return valid.stream()
                .filter(each -> each.signed(chain.get(0)))
                .findFirst()
                .or(() -> valid.stream()
                        .filter(each -> above.size() == 1 && each.isTrustedBy(above, now))
                        .findFirst());
    }

    /** Returns whether the chain leads to one of the roots. A node's file may lack the CAs in between, which Keyturn may have. */
    public boolean leadsTo(List<Cert> chain, List<Cert> roots) {
        List<Cert> pool = new ArrayList<>(chain);
        all.forEach(each -> pool.addAll(each.chain()));
        return PathBuilder.leadsTo(pool, roots);
    }
}
