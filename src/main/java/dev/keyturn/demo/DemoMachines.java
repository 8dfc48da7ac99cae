package dev.keyturn.demo;

import dev.keyturn.base.Secret;
import dev.keyturn.base.file.AtomicFiles;
import dev.keyturn.base.file.InputFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;

/** Adds application nodes to the demo, each with a folder that stands for its machine. No real process runs on them. */
final class DemoMachines {
    static final String NODES = "app-*,web-3";

    private final SimulatedCluster cluster;
    private final Path root;

    DemoMachines(SimulatedCluster cluster, Path root) {
        this.cluster = cluster;
        this.root = root;
    }

    /** Returns the folder of the stand-in for systemctl. */
    Path programs() {
        return root.resolve("bin");
    }

    /** All run Nomad. Every fourth also renders templates, and the last has a forgotten setting. */
    void add(int count, Secret agents, Secret nomad, Secret templates) throws IOException {
        Path systemctl = write(programs(), "systemctl", InputFiles.resource(DemoMachines.class, "systemctl"));
        Files.setPosixFilePermissions(systemctl, PosixFilePermissions.fromString("rwx------"));
        for (int i = 1; i <= count; i++) {
            String node = "app-%03d".formatted(i);
            Path machine = root.resolve(node);
            cluster.addAgent(node, false, agents);
            equip(node);
            write(machine, "etc/consul.d/acl.hcl", "acl { tokens { agent = \"" + agents.reveal() + "\" } }\n");
            addService(machine, "nomad", 600, nomad);
            if (i % 4 == 0) {
                addService(machine, "consul-template", 700, templates);
            }
            if (i == count) {
                write(
                        machine,
                        "etc/default/backup",
                        "CONSUL_HTTP_TOKEN=" + Secret.randomUuid().reveal() + "\n");
            }
        }
    }

    /** Gives an agent a data directory and certificate files on its machine. */
    void equip(String node) throws IOException {
        Files.createDirectories(root.resolve(node + "/proc"));
        cluster.keepDataIn(node, Files.createDirectories(root.resolve(node + "/opt/consul")));
        cluster.keepCertificatesIn(node, Files.createDirectories(root.resolve(node + "/etc/consul.d")));
    }

    private static void addService(Path machine, String program, int pid, Secret token) throws IOException {
        write(machine, "etc/" + program + ".d/consul.hcl", "consul { token = \"" + token.reveal() + "\" }\n");
        Path process = machine.resolve("proc/" + pid);
        // The large number is its start, which is to lie after any write.
        write(process, "stat", pid + " (" + program + ") S 1" + " 0".repeat(17) + " 999999999999 0\n");
        write(process, "comm", program + "\n");
        write(process, "cmdline", program + "\0");
        write(process, "environ", "LANG=C\0");
        write(process, "cgroup", "0::/system.slice/" + program + ".service\n");
    }

    private static Path write(Path folder, String name, String text) throws IOException {
        Path file = folder.resolve(name);
        Files.createDirectories(AtomicFiles.folderOf(file));
        return Files.writeString(file, text);
    }
}
