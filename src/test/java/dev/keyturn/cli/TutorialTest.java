package dev.keyturn.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.OnSharedConsul;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Types the tutorial's commands into a real cluster, with its own names in place of the examples. */
class TutorialTest extends OnSharedConsul {
    private static final String FILE = "/etc/keyturn-tutorial.token";

    private final Map<String, String> replacements = new HashMap<>();

    @Test
    void theTutorialRotatesATokenAndUndoesThat() throws IOException {
        admin.quietly("cluster", "remove", "lab").exits(0);
        // Keyturn judges a new file by its name and its folder, so the tutorial's path is kept below the test's.
        Path file = admin.path("root" + FILE);
        Files.createDirectories(file.getParent());
        replacements.put("consul-1.example.com:8501", consul.url("s1").replace("https://", ""));
        replacements.put("consul-agent-ca.pem", consul.caFile().toString());
        replacements.put("admin.token", admin.file("admin.token", own.secret()).toString());
        replacements.put("file@web-1:" + FILE, "file@c1:" + file);

        type("2. Connect");
        type("3. Let Keyturn reach the nodes");
        type("4. Make a token to practise on");
        String first = Io.read(file).strip();
        assertThat(works(first)).isTrue();

        type("5. Rotate it");
        String second = Io.read(file).strip();
        assertThat(works(second)).isTrue();
        assertThat(works(first)).isFalse();

        for (JsonNode rotation : admin.run("rotation", "list", "--json").json().path("rotations")) {
            if (rotation.path("kind").asText().equals("token")) {
                replacements.put("1901fd4b", rotation.path("id").asText());
            }
        }
        type("6. Undo it");
        assertThat(Io.read(file).strip()).isEqualTo(first);
        assertThat(works(first)).isTrue();
        assertThat(works(second)).isFalse();

        Files.delete(file);
        type("7. Clean up");
        assertThat(works(first)).isFalse();
    }

    private boolean works(String secret) {
        admin.neverLeak(secret);
        return api.as(secret).call("GET", "acl/token/self", null).status() == 200;
    }

    private void type(String heading) {
        commands(heading).forEach(this::run);
    }

    private static List<String> commands(String heading) {
        String page = Io.read(Path.of("docs", "tutorial.md"));
        int start = page.indexOf("## " + heading);
        List<String> commands = page.substring(start, page.indexOf("\n## ", start))
                .lines()
                .filter(line -> line.startsWith("keyturn "))
                .toList();
        assertThat(commands).isNotEmpty();
        return commands;
    }

    /** The nodes run on this machine, and the trial is cut short. */
    private void run(String command) {
        String line = command.replace("--ssh 'ops@{address}' --sudo", "--local")
                .replace("--trial 30s", "--trial 3s")
                .replace("'", "");
        Admin.Result result = admin.run(Stream.concat(Stream.of(line.split(" ")).skip(1), Stream.of("--yes"))
                .map(word -> replacements.getOrDefault(word, word))
                .toArray(String[]::new));
        assertThat(result.status()).as(command + "\n" + result).isZero();
    }
}
