package dev.keyturn.lab;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.opentest4j.TestAbortedException;

/** Finds a server on PATH, or installs it from conda-forge into the user's cache. */
public final class Programs {
    static final Path CACHE = Path.of(System.getProperty("user.home"), ".cache", "keyturn-tests");
    private static final Map<String, Optional<Path>> FOUND = new HashMap<>();

    private Programs() {}

    /** A system property with the program's name, as in {@code -Dconsul=PATH}, chooses the binary. */
    public static synchronized Path get(String program, String release) {
        String chosen = System.getProperty(program, "");
        if (!chosen.isEmpty()) {
            Path binary = Path.of(chosen).toAbsolutePath();
            assertThat(binary).as("-D%s", program).isRegularFile().isExecutable();
            return binary;
        }
        return FOUND.computeIfAbsent(program, key -> onPath(program).or(() -> installed(program, release)))
                .orElseThrow(() -> unavailable(
                        "no " + program + " on PATH, and none could be installed with micromamba, mamba or conda"));
    }

    /** Returns a program that only the system's packages have. */
    public static Path installed(String program) {
        return onPath(program).orElseThrow(() -> unavailable("no " + program + " on PATH"));
    }
    /** A skip with a notice on a developer's machine, and a failure in CI. */
    static RuntimeException unavailable(String why) {
        if ("true".equals(System.getenv("CI"))) {
            return new IllegalStateException("CI needs the real servers: " + why);
        }
        System.err.println("NOTICE: skipping a test that needs a real program: " + why);
        return new TestAbortedException(why);
    }

    static Optional<Path> onPath(String program) {
        return Stream.of(System.getenv("PATH").split(File.pathSeparator, -1))
                .map(folder -> Path.of(folder, program))
                .filter(Files::isExecutable)
                .findFirst();
    }

    /** Under a lock, since the tests run in more than one process. */
    private static Optional<Path> installed(String program, String release) {
        Path prefix = CACHE.resolve(release.replace('=', '-'));
        Path binary = prefix.resolve("bin").resolve(program);
        try (FileChannel lock = FileChannel.open(
                Files.createDirectories(CACHE).resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
            lock.lock();
            for (Path installer : Stream.of("micromamba", "mamba", "conda")
                    .flatMap(name -> onPath(name).stream())
                    .toList()) {
                if (!Files.isExecutable(binary)) {
                    Process process = new ProcessBuilder(
                                    installer.toString(),
                                    "create",
                                    "-y",
                                    "-q",
                                    "-p",
                                    prefix.toString(),
                                    "--override-channels",
                                    "-c",
                                    "conda-forge",
                                    release)
                            .redirectErrorStream(true)
                            .redirectOutput(CACHE.resolve("install.log").toFile())
                            .start();
                    process.waitFor(5, TimeUnit.MINUTES);
                    process.destroyForcibly();
                }
            }
            return Optional.of(binary).filter(Files::isExecutable);
        } catch (IOException | InterruptedException e) {
            return Optional.empty();
        }
    }
}
