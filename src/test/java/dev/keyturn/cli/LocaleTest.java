package dev.keyturn.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.keyturn.Main;
import dev.keyturn.base.PlainText;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Exhaustive;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.RawConsul;
import dev.keyturn.lab.RealConsul;
import dev.keyturn.lab.Shell;
import dev.keyturn.lab.Simulation;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The real launcher and the real program under LANG=C, as cron and systemd start them. */
@EnabledOnOs(OS.LINUX)
class LocaleTest {
    @RegisterExtension
    final Admin admin = new Admin();

    @RegisterExtension
    final Simulation simulation = new Simulation();

    /** The launcher, beside a jar that leads to this build's classes. */
    @BeforeEach
    void install() throws IOException {
        Files.copy(
                Path.of("src/main/app/bin/keyturn"),
                Files.createDirectory(admin.path("bin")).resolve("keyturn"));
        Manifest manifest = new Manifest();
        manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
        manifest.getMainAttributes().put(Attributes.Name.MAIN_CLASS, Main.class.getName());
        manifest.getMainAttributes()
                .put(
                        Attributes.Name.CLASS_PATH,
                        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
                                .map(entry -> Path.of(entry).toUri().toString())
                                .collect(joining(" ")));
        Path jar = Files.createDirectory(admin.path("lib")).resolve("keyturn.jar");
        new JarOutputStream(Files.newOutputStream(jar), manifest).close();
    }

    @Test
    @Exhaustive
    void commandsPathsAndTheStateFolderKeepTheirLetters() {
        simulation.connect(admin);
        RawConsul.Token old = simulation.admin.token("app", RealConsul.AGENT_RULES);
        admin.file("token", old.secret());

        String rotated = underC("""
                mkdir grüezi && mv state grüezi/ && cp token genève.token
                export KEYTURN_HOME=$PWD/grüezi/state
                sh bin/keyturn token rotate app --to 'run:cat > zürich.token' --to file:genève.token --trial 0s --yes --json >out 2>err || cat err
                cat zürich.token genève.token
                """);
        String id = Io.get(() -> RawConsul.JSON.readTree(Io.read(admin.path("out"))))
                .path("id")
                .asText();
        String next = simulation.admin.secretOf(
                simulation.admin.accessorsDescribed("app").get(0));
        String rolledBack = underC("""
                KEYTURN_HOME=$PWD/grüezi/state sh bin/keyturn rotation rollback %s --trial 0s --yes >out 2>err || cat err
                cat zürich.token genève.token
                rm -r zürich.token genève.token grüezi
                """.formatted(id));

        assertThat(rotated).isEqualTo(next + next).doesNotContain(old.secret());
        assertThat(rolledBack).isEqualTo(old.secret() + old.secret());
    }

    @Test
    void withoutTheLauncherGarbledLettersAreRefused() {
        assertThat(underC("""
                        "$JAVA_HOME/bin/java" -jar lib/keyturn.jar token rotate app --to 'run:cat > zürich.token' || echo "exit $?"
                        KEYTURN_HOME=$PWD/grüezi "$JAVA_HOME/bin/java" -jar lib/keyturn.jar cluster list || echo "exit $?"
                        """).split("exit 2\n", 0))
                .hasSize(2)
                .allSatisfy(said -> assertThat(said).contains("cannot be spelled", "LC_ALL=C.UTF-8"));
    }

    private String underC(String script) {
        String exports = admin.environment.entrySet().stream()
                .map(each -> "export " + PlainText.shellWord(each.getKey() + "=" + each.getValue()) + "\n")
                .collect(joining());
        return new Shell(admin.path(""))
                .run(exports + "export LANG=C LC_ALL=C JAVA_HOME="
                        + PlainText.shellWord(System.getProperty("java.home")) + "\n" + script);
    }
}
