package dev.keyturn.cert.rollover;

import static java.util.Objects.requireNonNullElse;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.Deadline;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Result;
import dev.keyturn.cert.journal.CaTransition;
import dev.keyturn.cert.journal.CertPlan;
import dev.keyturn.cert.journal.NodeProgress;
import dev.keyturn.cert.nodes.CertNode;
import dev.keyturn.cert.nodes.ClusterNodes;
import dev.keyturn.cert.nodes.ConsulNodes;
import dev.keyturn.cert.renewal.CertRun;
import dev.keyturn.cert.renewal.PlanDraft;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.consul.client.Permission;
import dev.keyturn.consul.config.AgentInfo;
import dev.keyturn.consul.tls.ConnectApi;
import dev.keyturn.consul.tls.ConnectCa;
import dev.keyturn.consul.tls.ConsulTlsChecks;
import dev.keyturn.net.FanOut;
import dev.keyturn.net.probe.Handshake;
import dev.keyturn.pki.file.Certificates;
import dev.keyturn.pki.file.Keys;
import dev.keyturn.pki.path.PathBuilder;
import dev.keyturn.pki.x509.Cert;
import dev.keyturn.procedure.model.Plan;
import dev.keyturn.store.Transaction;
import java.security.KeyPair;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** Has Consul's Connect CA make a new root, and watches the agents move to it. Consul itself does the rest. */
public final class ConnectRotation {
    private static final int STEPS = 2;

    /** An agent spreads its renewals over half a minute. */
    private static final Duration USUAL_PATIENCE = Duration.ofSeconds(90);

    private static final Duration BETWEEN_LOOKS = Duration.ofSeconds(1);

    private ConnectRotation() {}

    public static CertPlan plan(PlanDraft draft) {
        ConsulCluster primary = primary(draft.fleet);
        List<Cert> old = root(primary);
        if (old.isEmpty()) {
            draft.block(
                    ErrorCode.CONNECT_UNSUPPORTED,
                    "Connect is off on " + draft.fleet.saved.name(),
                    "leave --connect out to roll the file CA over");
        } else if (!primary.lacking(List.of(Permission.write("operator", ""))).isEmpty()) {
            draft.block(
                    ErrorCode.KEYTURN_LACKS_RIGHTS,
                    "Keyturn's token lacks operator:write",
                    "give it a policy that allows this");
        } else {
            ConnectApi.Provider provider = primary.connect().provider();
            if (!provider.isBuiltIn() || provider.ownRoot()) {
                draft.block(
                        ErrorCode.CONNECT_UNSUPPORTED,
                        provider.isBuiltIn()
                                ? "the Connect root was supplied by an operator"
                                : "the Connect CA is kept by the provider '" + provider.name() + "'",
                        "make the next root where that one came from, and give it to 'consul connect ca set-config'");
            } else {
                checkWhoCouldReadTheKey(primary, draft);
            }
        }
        draft.fleet.blindSpot().ifPresent(draft::add);
        draft.checkGaps();
        List<CertNode> sites = draft.sites();
        sites.stream()
                .filter(site -> draft.census.down().containsKey(site.name()))
                .forEach(site -> draft.blockAsDown(site, ""));
        draft.checkConflicts(sites);
        draft.warn(
                "This cannot be rolled back. Consul keeps trusting the old root, and has it cross-sign the new one.");
        draft.warn("The new key is made here and sent to Consul, where operator:write can read it back.");
        String rotate =
                "Give the Connect CA of " + primary.datacenters().get(0) + " a new key, for which it makes a new root.";
        String watch = "Watch " + PlainText.count(sites.size(), "agent")
                + " learn of it, and those with auto_encrypt serve a certificate from it.";
        return draft.finish(
                sites, List.of(new Plan.Step("step 1", rotate), new Plan.Step("step 2", watch)), old, List.of());
    }

    static Consumer<Transaction> drive(CertRun run) {
        run.recount();
        if (run.now().cas().fresh().isEmpty()) {
            rotate(run);
        }
        if (!run.now().reverse()) {
            watch(run);
        }
        return draft -> {};
    }

    /** The key is not journalled: if Consul never took it, another does as well. */
    private static void rotate(CertRun run) {
        ConsulCluster primary = primary(run.fleet());
        String oldPem = run.now().cas().oldPem();
        if (root(primary).equals(run.now().cas().old())) {
            if (run.now().reverse()) {
                return;
            }
            KeyPair keys = Keys.generate();
            run.commit(edit -> edit.succession = CaTransition.ofRoots(oldPem, Keys.id(keys.getPublic()), ""));
            run.doing("Step 1 of " + STEPS + ". Giving the Connect CA a new key.");
            primary.connect().rotate(keys);
        }
        String key = run.now().cas().next();
        BooleanSupplier made =
                () -> root(primary).stream().anyMatch(each -> each.key().id().equals(key));
        if (!Cancellation.never().waitUntil(run.fleet().waits.proof(), made)) {
            throw rootDiffers();
        }
        String fresh = Certificates.join(root(primary));
        run.commit(
                edit -> {
                    edit.succession = CaTransition.ofRoots(oldPem, key, fresh);
                    edit.step = 2;
                    if (edit.reverse) {
                        edit.reverse = false;
                        edit.warnings.add("Consul had made the new root already, which cannot be rolled back.");
                    }
                },
                run.activity("ca-created", "Consul made a new Connect root"));
    }

    private static void watch(CertRun run) {
        Deadline deadline = Deadline.after(requireNonNullElse(run.patience(), USUAL_PATIENCE));
        while (true) {
            // Anew each time, since Keyturn verifies auto_encrypt clients by the roots that it has read.
            run.recount();
            ConsulNodes fleet = (ConsulNodes) run.fleet();
            ConsulCluster primary = primary(fleet);
            if (!primary.connect()
                    .serversRoots()
                    .activeRoot()
                    .equals(run.now().cas().fresh())) {
                run.note(edit -> edit.nodes.replaceAll(
                        node -> node.with(Result.PENDING, "the new root is no longer the active one")));
                throw rootDiffers();
            }
            FanOut.forEach(waiting(run), site -> {
                NodeProgress next = look(run, fleet, site);
                run.note(site, node -> next);
            });
            String names = CertNode.names(waiting(run));
            if (names.isEmpty()) {
                return;
            }
            if (deadline.hasPassed()) {
                throw new KeyturnException(
                        ErrorCode.AWAITING_NODES,
                        "the new root is active, and " + names + " has yet to move to it",
                        "resume to look again; an agent that does not move within minutes needs a restart");
            }
            run.doing("Step 2 of " + STEPS + ". Waiting for " + names + ".");
            run.cancellation.pause(BETWEEN_LOOKS);
        }
    }

    /** A key that Consul makes is in no reply, but one that it is given is in the CA's configuration. */
    private static void checkWhoCouldReadTheKey(ConsulCluster primary, PlanDraft draft) {
        if (primary.answeringAgent()
                .map(AgentInfo::version)
                .filter(ConnectApi::showsKeyToReaders)
                .isEmpty()) {
            return;
        }
        List<String> policies = primary.connect().policiesOfReaders();
        if (policies.isEmpty()) {
            draft.warn(
                    "Give no policy operator:read until Consul is upgraded: this release lets that right read the new key.");
        } else {
            draft.block(
                    ErrorCode.CONNECT_UNSUPPORTED,
                    "this release of Consul would show the new key to whoever has operator:read, as these policies give: "
                            + PlainText.few(policies),
                    "upgrade to 1.7.10 or 1.8.6, or take that right out of them");
        }
    }

    private static NodeProgress look(CertRun run, ConsulNodes fleet, CertNode site) {
        NodeProgress node = run.now().node(site);
        List<Cert> root = run.now().cas().fresh();
        try {
            ConnectCa known =
                    fleet.cluster().agent(fleet.node(site)).api().connect().agentsRoots();
            if (!known.activeRoot().equals(root)) {
                return node.with(Result.PENDING, "it has not learnt of the new root");
            }
            List<List<Cert>> automatic = fleet.look(fleet.ports(site)).handshakes().values().stream()
                    .map(Handshake::chain)
                    .filter(chain -> ConsulTlsChecks.isAutomatic(chain.get(0)))
                    .toList();
            if (!automatic.stream().allMatch(chain -> PathBuilder.leadsTo(chain, root))) {
                return node.with(
                        Result.PENDING, "it has the new root, and still serves a certificate from the old one");
            }
            String none = "it has the new root, and serves no certificate from Connect";
            return node.with(Result.PROVEN, automatic.isEmpty() ? none : "it serves a certificate from the new root");
        } catch (KeyturnException e) {
            return node.with(Result.PENDING, e.getMessage());
        }
    }

    private static KeyturnException rootDiffers() {
        return new KeyturnException(
                ErrorCode.ROOT_DIFFERS,
                "the active Connect root is not the one for Keyturn's key",
                "somebody else may have rotated it, or restored a snapshot; look at it, then forget this rotation");
    }

    private static List<CertNode> waiting(CertRun run) {
        return run.now().sites().stream()
                .filter(site -> !run.now().node(site).isSettled())
                .toList();
    }

    private static ConsulCluster primary(ClusterNodes fleet) {
        ConsulCluster cluster = ((ConsulNodes) fleet).cluster();
        return cluster.only(
                cluster.answeringAgent().map(AgentInfo::primaryDatacenter).orElse(""));
    }

    private static List<Cert> root(ConsulCluster primary) {
        return primary.catalog().connectCa(primary.datacenters().get(0)).activeRoot();
    }
}
