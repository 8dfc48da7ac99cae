package dev.keyturn.cert.authority;

import dev.keyturn.pki.file.Certificates;
import dev.keyturn.pki.path.PathBuilder;
import dev.keyturn.pki.x509.Cert;
import dev.keyturn.store.Sections;
import dev.keyturn.store.Table;
import dev.keyturn.store.Transaction;
import java.util.List;
import java.util.function.Predicate;

/** The register of certificates that Keyturn's CAs have signed for somebody else, which every scan watches. */
public final class SignedCertificates {
    /** The source of a registered certificate starts with this in a scan. */
    public static final String LABEL = "signed for ";

    private static final Table<Entry> TABLE = new Table<>("signed-certificates", Entry.class);

    /** The place says in words where the certificate went. */
    public record Entry(String chainPem, String place) {
        /** Returns what a scan calls its source. */
        public String label() {
            return LABEL + place;
        }

        public List<Cert> chain() {
            return Certificates.split(chainPem);
        }

        public boolean isUnder(List<Cert> cas) {
            return PathBuilder.leadsTo(chain(), cas);
        }
    }

    private SignedCertificates() {}

    public static List<Entry> all(Sections sections) {
        return sections.all(TABLE);
    }

    /** The certificate takes the place of an earlier one that went there. */
    public static void add(Transaction draft, List<Cert> chain, String place) {
        all(draft).stream()
                .filter(entry -> entry.place.equals(place))
                .forEach(entry -> draft.remove(TABLE, entry.chain().get(0).sha256()));
        draft.put(TABLE, chain.get(0).sha256(), new Entry(Certificates.join(chain), place));
    }

    /** Notes that the chain has replaced these certificates. Nothing changes unless one of them is registered. */
    public static void follow(Transaction draft, Predicate<Cert> replaced, List<Cert> chain) {
        remove(draft, replaced).stream().limit(1).forEach(before -> add(draft, chain, before.place));
    }

    /** Returns the entries that were removed. */
    public static List<Entry> remove(Transaction draft, Predicate<Cert> leaves) {
        List<Entry> gone = all(draft).stream()
                .filter(entry -> leaves.test(entry.chain().get(0)))
                .toList();
        gone.forEach(entry -> draft.remove(TABLE, entry.chain().get(0).sha256()));
        return gone;
    }
}
