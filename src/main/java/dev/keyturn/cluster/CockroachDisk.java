package dev.keyturn.cluster;

import dev.keyturn.base.KeyturnException;
import dev.keyturn.cockroach.CertFile;
import dev.keyturn.cockroach.CockroachNode;
import dev.keyturn.hosts.Host;
import java.util.List;
import java.util.stream.Stream;

/** A CockroachDB node's certificates folder. No private key leaves the node. */
public record CockroachDisk(String folder, Host.PublicFiles files) {
    /** The folder is the one that the host access names, or else the one on the node's command line. */
    public static CockroachDisk read(HostAccess hosts, CockroachNode node) {
        Machine machine = Machine.of(node);
        HostRule rule = hosts.require(machine);
        Host host = hosts.open(machine);
        String folder = rule.certsDir() != null
                ? machine.fill(rule.certsDir())
                : node.certsDir().startsWith("/") ? node.certsDir() : byProcess(host, node);
        Host.PublicFiles files = host.readPublic(List.of(folder));
        if (!files.listing().files().containsKey(folder + "/" + CertFile.NODE.fileName())) {
            throw new KeyturnException(
                    Host.FILE_UNUSABLE,
                    folder + " on " + node.name()
                            + files.listing().unreadable().stream()
                                    .findFirst()
                                    .map(each -> " cannot be read: " + each.message())
                                    .orElse(" has no node.crt"),
                    "check that host's destination and certificates folder (--certs-dir)"
                            + (rule.sudo() ? "" : ", or give it sudo (--sudo)"));
        }
        return new CockroachDisk(folder, files);
    }

    private static String byProcess(Host host, CockroachNode node) {
        List<Host.Program> started = host.programs("cockroach", "LOCK").stream()
                .filter(each -> each.arguments().stream().anyMatch(word -> word.startsWith("start")))
                .toList();
        return started.stream()
                .filter(each -> started.size() == 1
                        || each.arguments().stream()
                                .anyMatch(word -> word.equals(node.address()) || word.endsWith("=" + node.address())))
                .flatMap(each -> Stream.of(CockroachNode.flag(each.arguments(), "certs-dir"))
                        .filter(folder -> !folder.isEmpty())
                        .map(each::resolve))
                .filter(folder -> folder.startsWith("/"))
                .findFirst()
                .orElseThrow(() -> new KeyturnException(
                        Host.FILE_UNUSABLE,
                        "the certificates folder of " + node.name() + " was not found",
                        "name it in that host's access (--certs-dir)"));
    }
}
