package dev.keyturn.lab;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keyturn.base.file.InputFiles;
import dev.keyturn.host.Hosts;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Gives each node a root of its own to be searched, with a stand-in for systemd. Nothing else of this machine is under those. */
public final class Machines implements AutoCloseable {
    private final Path folder;
    private final List<Runnable> stops = new ArrayList<>();

    /** The nodes are all that Keyturn has host access to from now on. */
    public Machines(Admin admin, String... nodes) {
        folder = admin.path("machines");
        Path systemctl = write("bin", "systemctl", InputFiles.resource(Machines.class, "systemctl"));
        assertThat(systemctl.toFile().setExecutable(true)).isTrue();
        Io.write(folder.resolve("restarts"), "");
        for (String node : nodes) {
            Stream.of("proc", "run").forEach(name -> Io.get(() -> Files.createDirectories(path(node, name))));
        }
        admin.environment.put(Hosts.SEARCH_ROOT, folder + "/{node}");
        admin.environment.put(
                "PATH",
                systemctl.getParent()
                        + File.pathSeparator
                        + admin.environment.getOrDefault("PATH", System.getenv("PATH")));
    }

    /** Does the same for real agents, each of which is among its node's processes, and adds host access to them. */
    public static Machines of(Admin admin, RealConsul consul, String... nodes) {
        Machines machines = new Machines(admin, nodes);
        Stream.of(nodes).forEach(node -> machines.show(node, consul.pid(node)));
        admin.run("host", "add", String.join(",", nodes), "--local").exits(0);
        return machines;
    }

    public Path path(String node, String path) {
        return folder.resolve(node).resolve(path);
    }

    /** Writes a file that only its owner can read. */
    public Path write(String node, String path, String content) {
        Path file = path(node, path);
        Io.get(() -> Files.createDirectories(file.getParent()));
        return Io.get(() ->
                Files.setPosixFilePermissions(Io.write(file, content), PosixFilePermissions.fromString("rw-------")));
    }

    /** Returns a program that goes by that name, and that only waits. It takes files as its arguments. */
    public String idler(String name) {
        Path program = folder.resolve("bin").resolve(name);
        if (!Files.exists(program)) {
            Io.get(() ->
                    Files.createSymbolicLink(program, Programs.onPath("tail").orElseThrow()));
        }
        return program + " -f /dev/null";
    }

    /** Writes a unit with these settings, and starts it. Returns the unit's file. */
    public Path startUnit(String node, String unit, String... settings) {
        Path file = write(
                node, "etc/systemd/system/" + unit + ".service", "[Service]\n" + String.join("\n", settings) + "\n");
        systemctl(node, "daemon-reload");
        systemctl(node, "start " + unit);
        stops.add(() -> systemctl(node, "stop " + unit));
        return file;
    }

    /** Starts a process that belongs to no unit. */
    public Process startBare(String node, Map<String, String> environment, String... command) {
        ProcessBuilder builder = new ProcessBuilder(command).redirectOutput(ProcessBuilder.Redirect.DISCARD);
        builder.environment().clear();
        builder.environment().putAll(environment);
        Process process = Io.get(builder::start);
        stops.add(process::destroyForcibly);
        Path entry = Io.get(() -> Files.createDirectory(path(node, "proc/" + process.pid())));
        Stream.of("stat", "comm", "cmdline", "environ", "cwd")
                .forEach(part -> Io.get(
                        () -> Files.createSymbolicLink(entry.resolve(part), Path.of("/proc/" + process.pid(), part))));
        Io.write(entry.resolve("cgroup"), "0::/user.slice/user-0.slice/session-1.scope\n");
        return process;
    }

    public void systemctl(String node, String arguments) {
        new Shell(folder).run("KEYTURN_NODE=" + node + " bin/systemctl " + arguments);
    }

    public String pid(String node, String unit) {
        return Io.read(path(node, "run/" + unit + ".pid")).strip();
    }

    public String environmentOf(String node, String unit) {
        return Io.read(Path.of("/proc", pid(node, unit), "environ"));
    }

    public String log(String node, String unit) {
        return Io.read(path(node, "run/" + unit + ".log"));
    }

    /** Each restart so far, as "c1 nomad". */
    public List<String> restarts() {
        return Io.read(folder.resolve("restarts")).lines().toList();
    }

    /** Puts a process among those of a node. */
    public void show(String node, long pid) {
        Io.get(() -> Files.createSymbolicLink(path(node, "proc/" + pid), Path.of("/proc/" + pid)));
    }

    @Override
    public void close() {
        stops.forEach(Runnable::run);
    }
}
