package dev.keyturn.cert.inventory.check;

import static java.util.stream.Collectors.joining;

import dev.keyturn.base.PlainText;
import dev.keyturn.cert.inventory.Finding;
import dev.keyturn.cert.inventory.Sighting;
import dev.keyturn.pki.file.CertificateFile;
import dev.keyturn.pki.path.PathBuilder;
import dev.keyturn.pki.x509.Cert;
import java.util.List;
import java.util.stream.IntStream;

/** Findings about several certificates that come together, in a handshake or a file. */
public final class ChainChecks {
    private ChainChecks() {}

    /** Lists a served chain, and judges what was sent along with its leaf. */
    public static void served(ScanCollector survey, List<Cert> chain, String node, String port) {
        Sighting where = survey.at(node, Sighting.How.SERVED, port);
        survey.see(chain, where);
        survey.describe(chain.get(0), seen -> seen.servedWith.put(where, chain));
        order(survey, chain, where);
        chain.stream()
                .skip(1)
                .filter(each -> each.notAfter().isBefore(survey.horizon.now()))
                .forEach(
                        each -> survey.flag(
                                chain.get(0),
                                new Finding(
                                        Finding.Code.STALE_CHAIN,
                                        Finding.Severity.CRITICAL,
                                        where.owner() + " sends it with '" + each.name() + "', which expired on "
                                                + PlainText.time(each.notAfter())
                                                + "; some clients fail on that even where another path is valid",
                                        "take that one out of the chain, or restart an agent that gets its chain automatically")));
    }

    /** Checks the order only of what is one chain: a leaf, and nothing but its issuers. */
    public static void order(ScanCollector survey, List<Cert> given, Sighting where) {
        List<Cert> chain = given.size() > PathBuilder.LONGEST_PATH
                ? List.of()
                : given.stream().distinct().toList();
        List<Cert> leaves = chain.stream().filter(each -> !each.isAuthority()).toList();
        boolean oneChain = leaves.size() == 1
                && chain.stream()
                        .filter(Cert::isAuthority)
                        .allMatch(each -> chain.stream()
                                .anyMatch(other ->
                                        !other.equals(each) && other.issuer().equals(each.subject())));
        if (oneChain
                && IntStream.range(1, chain.size())
                        .anyMatch(i -> !chain.get(i).isAuthority()
                                || chain.subList(0, i).stream()
                                        .noneMatch(earlier -> earlier.issuer()
                                                .equals(chain.get(i).subject())))) {
            survey.flag(
                    leaves.get(0),
                    new Finding(
                            Finding.Code.CHAIN_ORDER,
                            Finding.Severity.WARNING,
                            "its chain in " + where + " is out of order: "
                                    + chain.stream().map(Cert::name).collect(joining(", ")),
                            "put the leaf first, and each issuer after what it signed"));
        }
    }

    public static void diskAgainstServed(
            ScanCollector survey, CertificateFile file, Cert served, String node, String reload) {
        file.certificates().stream()
                .findFirst()
                .filter(onDisk -> !onDisk.equals(served))
                .ifPresent(onDisk -> survey.flag(
                        served,
                        new Finding(
                                Finding.Code.DISK_DIFFERS,
                                Finding.Severity.WARNING,
                                node + " serves this, but " + file.source()
                                        + " now has another certificate, which ends "
                                        + PlainText.time(onDisk.notAfter()),
                                reload + " if that one is meant; a restart would load it too")));
    }
}
