package dev.keyturn.cert.renewal;

import dev.keyturn.base.NotChecked;
import dev.keyturn.cert.journal.CertRotation;
import dev.keyturn.cert.nodes.CertNode;
import dev.keyturn.cert.nodes.ClusterNodes;
import dev.keyturn.cert.nodes.NodeCertificates;
import dev.keyturn.cluster.saved.NodeId;
import dev.keyturn.net.FanOut;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Ends a renewal that began with something expired. It waits for the cluster to come back, and asks it what the plan could not. */
record Recovery(CertRun run) {
    void await(boolean wasLockedOut) {
        if (!wasLockedOut && run.now().sites().stream().noneMatch(run.now()::rescues)) {
            return;
        }
        run.doing("Waiting for the cluster to come back.");
        run.cancellation.waitUntil(
                run.fleet().waits.health(),
                () -> troubles().isEmpty() && run.fleet().takesCredential());
        ClusterNodes.Census census = run.recount();
        List<NotChecked> open = new ArrayList<>(census.gaps());
        run.now().unchecked().stream()
                .filter(skipped -> census.down().containsKey(skipped.source()))
                .forEach(open::add);
        Map<String, String> troubles = troubles();
        if (!troubles.isEmpty()) {
            open.add(new NotChecked(ClusterNodes.WHOLE, "it is not healthy yet: " + NodePass.inWords(troubles)));
        }
        open.addAll(run.fleet().awaitingRestart());
        run.fleet().blindSpot().ifPresent(gap -> open.add(new NotChecked("nodes", gap.message())));
        open.addAll(FanOut.flatMap(
                census.sites().stream()
                        .filter(site -> !run.now().request().leavesOut(site))
                        .toList(),
                this::faultsOf));
        run.commit(edit -> edit.unchecked = open);
    }

    private Map<String, String> troubles() {
        Map<String, String> troubles = run.fleet().troubles();
        run.now()
                .request()
                .without()
                .forEach(pattern -> troubles.keySet().removeIf(name -> pattern.matches(new NodeId("", name))));
        return troubles;
    }

    /** A node that the plan did not know of may have expired too, and a port that was silent then may answer now. */
    private List<NotChecked> faultsOf(CertNode site) {
        boolean planned = run.now().allSites().stream()
                .anyMatch(each -> each.id().equals(site.id())
                        || (!site.identity().isEmpty() && each.identity().equals(site.identity())));
        NodeCertificates view = run.fleet().look(run.fleet().ports(site));
        List<NotChecked> faults = new ArrayList<>();
        if (planned) {
            view.failures()
                    .forEach((port, failure) ->
                            faults.add(new NotChecked(site.name(), "its " + port + " port: " + failure.getMessage())));
        } else if (run.now().kind() == CertRotation.Kind.CA_RENEWAL) {
            faults.add(new NotChecked(
                    site.name(), "it was found only now, and lacks the renewed CA; run 'keyturn ca renew' once more"));
        }
        if (faults.isEmpty()
                && view.handshakes().values().stream()
                        .anyMatch(port -> port.leaf().notAfter().isBefore(run.clock.instant()))) {
            faults.add(new NotChecked(site.name(), "it still serves a certificate that has expired; renew it too"));
        }
        return faults;
    }
}
