package dev.keyturn.lab;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Lets lambdas and helpers do I/O without declaring it. */
public final class Io {
    private Io() {}

    public static <T> T get(Callable<T> work) {
        try {
            return work.call();
        } catch (Exception e) {
            throw e instanceof RuntimeException unchecked ? unchecked : new IllegalStateException(e);
        }
    }

    public static Path write(Path file, String text) {
        return get(() -> Files.writeString(file, text));
    }

    public static String read(Path file) {
        return get(() -> Files.readString(file));
    }

    public static String mode(Path file) {
        return get(() -> PosixFilePermissions.toString(Files.getPosixFilePermissions(file)));
    }

    /** Every file's content, by its path inside the folder. */
    public static Map<String, String> snapshot(Path folder) {
        return filesUnder(folder).stream()
                .collect(Collectors.toMap(
                        file -> folder.relativize(file).toString(),
                        file -> new String(get(() -> Files.readAllBytes(file)), ISO_8859_1)));
    }

    public static List<Path> filesUnder(Path folder) {
        return get(() -> {
            try (Stream<Path> files = Files.walk(folder)) {
                return files.filter(Files::isRegularFile).toList();
            }
        });
    }

    public static void deleteTree(Path folder) {
        get(() -> {
            try (Stream<Path> files = Files.walk(folder)) {
                return files.sorted(Comparator.reverseOrder())
                        .map(Path::toFile)
                        .filter(File::delete)
                        .count();
            }
        });
    }

    /** Runs a main class of this build in a process of its own. */
    public static ProcessBuilder java(Class<?> main, String... arguments) {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                main.getName()));
        command.addAll(List.of(arguments));
        return new ProcessBuilder(command);
    }
}
