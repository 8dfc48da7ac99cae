package dev.keyturn.lab;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.OutputStream;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Runs the tests' own scripts in a folder. They arrive as UTF-8, whatever this JVM's locale. */
public record Shell(Path folder) {
    /** Skips the test, or fails it in CI, unless the programs of the packages acl and attr are there. */
    public static void requireAccessListTools() {
        if (Stream.of("setfacl", "setfattr")
                .anyMatch(name -> Programs.onPath(name).isEmpty())) {
            throw Programs.unavailable("the packages acl and attr are not installed");
        }
    }

    /** The script must succeed. Returns all that it printed. */
    public String run(String script) {
        return Io.get(() -> {
            Process process = new ProcessBuilder("sh", "-e")
                    .directory(folder.toFile())
                    .redirectErrorStream(true)
                    .start();
            try (OutputStream in = process.getOutputStream()) {
                in.write(("{\n" + script + "\n} </dev/null\n").getBytes(UTF_8));
            }
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            assertThat(process.waitFor()).as(output).isZero();
            return output;
        });
    }

    /** Everything about a file but its content and its times. */
    public String attributesOf(String file) {
        return run("stat -c '%a %u %g %h' " + file + "; getfacl -np " + file + "; getfattr --absolute-names -d -m - "
                + file);
    }
}
