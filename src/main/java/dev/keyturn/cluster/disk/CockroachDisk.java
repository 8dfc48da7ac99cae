package dev.keyturn.cluster.disk;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.NotChecked;
import dev.keyturn.cluster.live.CockroachCluster;
import dev.keyturn.cluster.route.HostAccess;
import dev.keyturn.cluster.route.HostRule;
import dev.keyturn.cluster.route.NodeAddress;
import dev.keyturn.cockroach.CertFile;
import dev.keyturn.cockroach.CockroachNode;
import dev.keyturn.cockroach.KeyPermissionRule;
import dev.keyturn.host.Host;
import java.util.List;
import java.util.stream.Stream;

/** Reads a CockroachDB node's certificates folder. No private key leaves the node. */
public record CockroachDisk(String folder, Host.PublicFiles files) {
    /** The folder is the one that the host access names, or else the one on the node's command line. */
    public static CockroachDisk read(CockroachCluster cluster, CockroachNode node) {
        HostAccess hosts = cluster.hosts();
        NodeAddress machine = NodeAddress.of(node);
        HostRule rule = hosts.require(machine);
        Host host = hosts.open(machine);
        String folder = rule.certsDir() != null
                ? machine.fill(rule.certsDir())
                : node.certsDir().startsWith("/")
                        ? node.certsDir()
                        : byProcess(host, node, cluster.memory().known().folderOf(machine.id()));
        Host.PublicFiles files = host.readPublic(List.of(folder));
        if (!files.listing().files().containsKey(folder + "/" + CertFile.NODE.fileName())) {
            List<NotChecked> unreadable = files.listing().unreadable();
            String why = unreadable.isEmpty()
                    ? " has no node.crt"
                    : " cannot be read: " + unreadable.get(0).message();
            throw new KeyturnException(
                    ErrorCode.FILE_UNUSABLE,
                    folder + " on " + node.name() + why,
                    "check that host's destination and certificates folder (--certs-dir)"
                            + (rule.sudo() ? "" : ", or give it sudo (--sudo)"));
        }
        cluster.memory().sawFolder(machine.id(), folder);
        return new CockroachDisk(folder, files);
    }

    /** Finds the node's process. Where several share the machine and none shows which it is, it returns all that have this folder. */
    public static List<Host.Program> processes(Host host, String address, String folder) {
        List<Host.Program> started = host.programs("cockroach", "LOCK").stream()
                .filter(each -> each.arguments().stream()
                        .anyMatch(word -> word.equals("start") || word.equals("start-single-node")))
                .toList();
        List<Host.Program> own = started.stream()
                .filter(each -> started.size() == 1
                        || each.arguments().stream()
                                .anyMatch(word -> !word.startsWith("--join")
                                        && (word.equals(address) || word.endsWith("=" + address))))
                .toList();
        return own.size() == 1 || folder.isEmpty()
                ? own
                : started.stream().filter(each -> folderOf(each).equals(folder)).toList();
    }

    /** Tells whether the node would load this key from that folder. Its process is looked at only where the answer depends on it. */
    public static KeyPermissionRule.Verdict verdict(
            HostAccess hosts, CockroachNode node, String folder, Host.KeyFile key) {
        KeyPermissionRule.Verdict reported = new KeyPermissionRule(node.version(), node.skipsKeyCheck(), "")
                .on(key.mode(), key.ownedByRoot(), key.group());
        if (reported == KeyPermissionRule.Verdict.LOADS) {
            return reported;
        }
        Host host = hosts.open(NodeAddress.of(node));
        return processes(host, node.address(), folder).stream()
                .findFirst()
                .map(process -> host.factsOf(process, KeyPermissionRule.VARIABLE))
                .map(facts -> new KeyPermissionRule(
                        node.version(), KeyPermissionRule.isLiftedBy(facts.variable()), facts.group()))
                .map(rule -> rule.on(key.mode(), key.ownedByRoot(), key.group()))
                .orElse(reported);
    }

    private static String folderOf(Host.Program process) {
        String folder = CockroachNode.flag(process.arguments(), "certs-dir");
        return folder.isEmpty() ? "" : process.resolve(folder);
    }

    private static String byProcess(Host host, CockroachNode node, String remembered) {
        return Stream.concat(
                        processes(host, node.address(), "").stream().map(CockroachDisk::folderOf),
                        Stream.of(remembered))
                .filter(folder -> folder.startsWith("/"))
                .findFirst()
                .orElseThrow(() -> new KeyturnException(
                        ErrorCode.FILE_UNUSABLE,
                        "the certificates folder of " + node.name() + " was not found",
                        "name it in that host's access (--certs-dir)"));
    }
}
