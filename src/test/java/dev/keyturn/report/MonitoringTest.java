package dev.keyturn.report;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keyturn.base.file.InputFiles;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Io;
import dev.keyturn.lab.Programs;
import dev.keyturn.lab.RealServers;
import dev.keyturn.lab.Shell;
import dev.keyturn.lab.Simulation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.time.Duration;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The metrics, the alert rules and the units, judged by the programs that read them. */
@RealServers
class MonitoringTest {
    @RegisterExtension
    final Admin admin = new Admin();

    @RegisterExtension
    final Simulation simulation = new Simulation();

    @Test
    void promtoolTakesTheMetricsAndEachAlertFiresOnOneThatIsWritten() throws IOException {
        String promtool = Programs.installed("promtool").toString();
        simulation.connect(admin);
        simulation.admin.token("a \"quoted\\\" name\n", "key_prefix \"\" { policy = \"read\" }");
        admin.quietly("schedule", "add", "agents", "--token", "agents", "--every", "1d")
                .exits(0);
        admin.clock.advance(Duration.ofDays(1));
        admin.run("schedule", "run", "--metrics", admin.path("keyturn.prom").toString())
                .exits(3);
        String metrics = Io.read(admin.path("keyturn.prom"));
        String rules = Io.read(Path.of("installer/prometheus/keyturn-alerts.yml"));
        String cases = InputFiles.resource(MonitoringTest.class, "alerts-test.yml");
        admin.file("keyturn-alerts.yml", rules);
        admin.file("alerts-test.yml", cases);
        assertThat(new Shell(admin.path(""))
                        .run(promtool + " check metrics < keyturn.prom && " + promtool + " test rules alerts-test.yml"))
                .contains("SUCCESS");
        assertThat(metrics)
                .contains("keyturn_schedule_healthy{cluster=\"simulated\",schedule=\"agents\"} 0\n")
                .containsPattern("keyturn_token_age_seconds\\{.*\"agents\"} 864\\d\\d\n");
        assertThat(matches("keyturn_\\w+", rules)).hasSize(8).allMatch(metric -> metrics.contains("\n" + metric));
        assertThat(matches("(?<=alert: )\\w+", rules)).hasSize(8).allMatch(cases::contains);
        assertThat(Files.getPosixFilePermissions(admin.path("keyturn.prom"))).contains(PosixFilePermission.OTHERS_READ);
    }

    @Test
    void systemdTakesTheUnits() {
        Path analyze = Programs.installed("systemd-analyze");
        List<Path> units = Io.filesUnder(Path.of("installer/systemd"));
        // It wants the program to exist, and this machine need not have the package.
        units.forEach(unit -> admin.file(
                unit.getFileName().toString(), Io.read(unit).replace("/opt/keyturn/bin/keyturn", "/bin/true")));
        assertThat(units).hasSize(4);
        assertThat(new Shell(admin.path("")).run(analyze + " verify --man=no ./*.service ./*.timer 2>&1"))
                .doesNotContain("keyturn");
    }

    private static List<String> matches(String pattern, String text) {
        return Pattern.compile(pattern)
                .matcher(text)
                .results()
                .map(MatchResult::group)
                .toList();
    }
}
