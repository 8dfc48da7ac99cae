package dev.keyturn.cert.inventory.check;

import static java.util.stream.Collectors.joining;

import dev.keyturn.base.PlainText;
import dev.keyturn.cert.inventory.Finding.Code;
import dev.keyturn.cert.inventory.Sighting;
import dev.keyturn.pki.path.PathBuilder;
import dev.keyturn.pki.x509.Cert;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** Checks certificates that come together, in a handshake or a file. */
public final class ChainChecks {
    private ChainChecks() {}

    /** Lists a served chain, and judges what was sent along with its leaf. */
    public static void served(ScanCollector survey, List<Cert> chain, String node, String port) {
        Sighting where = survey.at(node, Sighting.How.SERVED, port);
        survey.see(chain, where);
        survey.describe(chain.get(0), seen -> seen.servedWith.put(where, chain));
        order(survey, chain, where);
        for (Cert each : chain.subList(1, chain.size())) {
            if (each.notAfter().isBefore(survey.horizon.now())) {
                String message = where.owner() + " sends it with '" + each.name() + "', which expired on "
                        + PlainText.time(each.notAfter())
                        + "; some clients fail on that even where another path is valid";
                String remedy = "take that one out of the chain, or restart an agent that gets its chain automatically";
                survey.flag(chain.get(0), Code.STALE_CHAIN.critical(message, remedy));
            }
        }
    }

    /** Checks the order only of what is one chain: a leaf, and nothing but its issuers. */
    public static void order(ScanCollector survey, List<Cert> given, Sighting where) {
        List<Cert> chain = given.size() > PathBuilder.LONGEST_PATH
                ? List.of()
                : given.stream().distinct().toList();
        List<Cert> leaves = chain.stream().filter(each -> !each.isAuthority()).toList();
        boolean oneChain = leaves.size() == 1
                && chain.stream().filter(Cert::isAuthority).allMatch(each -> isIssuerOfAny(each, chain));
        IntPredicate inPlace = i -> chain.get(i).isAuthority() && isIssuerOfAny(chain.get(i), chain.subList(0, i));
        if (oneChain && !IntStream.range(1, chain.size()).allMatch(inPlace)) {
            String names = chain.stream().map(Cert::name).collect(joining(", "));
            String message = "its chain in " + where + " is out of order: " + names;
            String remedy = "put the leaf first, and each issuer after what it signed";
            survey.flag(leaves.get(0), Code.CHAIN_ORDER.warning(message, remedy));
        }
    }

    private static boolean isIssuerOfAny(Cert issuer, List<Cert> certificates) {
        return certificates.stream()
                .anyMatch(each -> !each.equals(issuer) && each.issuer().equals(issuer.subject()));
    }
}
