package dev.keyturn.lab;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.opentest4j.TestAbortedException;

/** Finds Consul on PATH, or installs it from conda-forge into the user's cache. */
final class ConsulProgram {
    private static final Path PREFIX =
            Path.of(System.getProperty("user.home"), ".cache", "keyturn-tests", "consul-1.7.3");
    private static Optional<Path> found;

    private ConsulProgram() {}

    static synchronized Path path() {
        if (found == null) {
            Path installed = PREFIX.resolve("bin/consul");
            found = onPath("consul")
                    .or(() -> Files.isExecutable(installed) || install() ? Optional.of(installed) : Optional.empty());
        }
        return found.orElseThrow(
                () -> unavailable("no consul on PATH, and none could be installed with micromamba, mamba or conda"));
    }

    /** A skip with a notice on a developer's machine, and a failure in CI. */
    static RuntimeException unavailable(String why) {
        if ("true".equals(System.getenv("CI"))) {
            return new IllegalStateException("CI needs the real servers: " + why);
        }
        System.err.println("NOTICE: skipping a test that needs a real server: " + why);
        return new TestAbortedException(why);
    }

    private static boolean install() {
        return Stream.of("micromamba", "mamba", "conda")
                .flatMap(name -> onPath(name).stream())
                .anyMatch(installer -> {
                    try {
                        Files.createDirectories(PREFIX.getParent());
                        Process process = new ProcessBuilder(
                                        installer.toString(),
                                        "create",
                                        "-y",
                                        "-q",
                                        "-p",
                                        PREFIX.toString(),
                                        "--override-channels",
                                        "-c",
                                        "conda-forge",
                                        "consul=1.7.3")
                                .redirectErrorStream(true)
                                .redirectOutput(
                                        PREFIX.resolveSibling("install.log").toFile())
                                .start();
                        boolean ended = process.waitFor(5, TimeUnit.MINUTES);
                        process.destroyForcibly();
                        return ended && Files.isExecutable(PREFIX.resolve("bin/consul"));
                    } catch (IOException | InterruptedException e) {
                        return false;
                    }
                });
    }

    static Optional<Path> onPath(String program) {
        return Stream.of(System.getenv("PATH").split(File.pathSeparator, -1))
                .map(folder -> Path.of(folder, program))
                .filter(Files::isExecutable)
                .findFirst();
    }
}
