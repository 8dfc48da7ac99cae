package dev.keyturn.lab;

import dev.keyturn.host.Hosts;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;

/** The root under which Keyturn searches in tests. Its /proc has the servers that this JVM started, and nothing else of the machine. */
public final class SearchRoot {
    private static final Path ROOT = create();

    private SearchRoot() {}

    public static Map<String, String> environment() {
        return Map.of(Hosts.SEARCH_ROOT, ROOT.toString());
    }

    /** Starts a process that Keyturn can find for as long as it runs. */
    @SuppressWarnings("FutureReturnValueIgnored") // Nothing waits for the link's removal.
    public static Process start(ProcessBuilder command) {
        Process process = Io.get(command::start);
        Path link = Io.get(() ->
                Files.createSymbolicLink(ROOT.resolve("proc/" + process.pid()), Path.of("/proc/" + process.pid())));
        process.onExit().thenRun(() -> link.toFile().delete());
        return process;
    }

    private static Path create() {
        Path root = Io.get(() -> Files.createTempDirectory(
                "keyturn-root", PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwxr-xr-x"))));
        Io.get(() -> Files.createDirectory(root.resolve("proc")));
        Runtime.getRuntime().addShutdownHook(new Thread(() -> Io.deleteTree(root)));
        return root;
    }
}
