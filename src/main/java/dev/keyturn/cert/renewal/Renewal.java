package dev.keyturn.cert.renewal;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import dev.keyturn.cert.journal.CertRotation;
import dev.keyturn.cert.journal.CertRotations;
import dev.keyturn.cert.nodes.CertNode;
import dev.keyturn.pki.path.PathBuilder;
import dev.keyturn.pki.x509.Cert;
import dev.keyturn.store.Transaction;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** Gives some nodes new keys and certificates from the CA that they have, or their previous ones back. */
public final class Renewal {
    private Renewal() {}

    public static Consumer<Transaction> drive(CertRun run) {
        return drive(
                run,
                run.now().started().plus(requireNonNullElse(run.now().request().due(), Duration.ZERO)),
                UnaryOperator.identity());
    }

    /**
     * Renews the nodes toward a goal that may ask for more.
     *
     * @param by Keyturn's own client certificate is renewed too if it ends by then
     */
    public static Consumer<Transaction> drive(CertRun run, Instant by, UnaryOperator<CertGoal> more) {
        boolean lockedOut = new OwnCertificate(
                        run.preferences, run.now().cluster(), run.now().started(), run.clock)
                .step()
                .isPresent();
        new OwnCertificate(run.preferences, run.now().cluster(), by, run.clock).renew(run);
        run.recount();
        NodePass.rescue(run);
        NodePass pass = new NodePass(run, more.apply(run.now().reverse() ? backward(run) : forward(run)), false);
        pass.carryOut();
        pass.lookAgain();
        new Recovery(run).await(lockedOut);
        return draft -> {};
    }

    private static CertGoal forward(CertRun run) {
        CertRotation rotation = run.now();
        List<Cert> roots = run.fleet().savedRoots();
        Set<CertNode.Leaf> byHand = rotation.sites().stream()
                .filter(CertNode::byHand)
                .flatMap(site -> site.leaves().stream())
                .collect(toSet());
        return new CertGoal(
                "",
                List.of(),
                List.of(),
                List.of(),
                // By hand, a later certificate from any source will do.
                (leaf, chain) -> wasIssued(run, chain)
                        || (byHand.contains(leaf)
                                && chain.get(0).notAfter().isAfter(leaf.firstEnd())
                                && chain.get(0).isValidAt(run.clock.instant())
                                && PathBuilder.leadsTo(chain, roots)
                                && rotation.request().moreHosts().stream().allMatch(chain.get(0)::names)),
                chain -> run.authorities().signerOf(chain, roots, run.clock.instant()),
                new CertRotations(run.preferences)
                        .rollover(rotation.cluster())
                        .map(rollover -> rollover.cas().bridge())
                        .orElse(List.of()),
                false);
    }

    private static CertGoal backward(CertRun run) {
        Instant now = run.clock.instant();
        for (CertNode site : run.now().sites()) {
            if (site.leaves().stream().anyMatch(leaf -> leaf.firstEnd().isBefore(now))) {
                run.warn("The previous certificate of " + site.name() + " has expired, and is not put back.");
            }
        }
        return new CertGoal(
                "undo",
                List.of(),
                List.of(),
                List.of(),
                (leaf, chain) -> !wasIssued(run, chain) || leaf.firstEnd().isBefore(now),
                chain -> Optional.empty(),
                List.of(),
                true);
    }

    /** Any node counts, since several may share a file. */
    private static boolean wasIssued(CertRun run, List<Cert> chain) {
        return run.now().nodes().stream()
                .anyMatch(node -> node.issued().contains(chain.get(0).sha256()));
    }
}
