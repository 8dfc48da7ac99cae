package dev.keyturn.report;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.keyturn.activity.Activity;
import dev.keyturn.activity.Evidence;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Exhaustive;
import dev.keyturn.lab.RawConsul;
import dev.keyturn.lab.Simulation;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ReportTest {
    private static final String HOSTILE = "=cmd|<script>alert(1)</script> \"web\"";

    @RegisterExtension
    final Admin admin = new Admin();

    @RegisterExtension
    final Simulation simulation = new Simulation();

    private Admin.Result done;

    @BeforeEach
    void rotate() {
        simulation.connect(admin);
        RawConsul.Token old = simulation.admin.token(HOSTILE, "key_prefix \"\" { policy = \"read\" }");
        admin.neverLeak(old.secret());
        done = admin.rotate(
                        old.accessor(),
                        "--to",
                        "file:" + admin.path("new.token"),
                        "--to",
                        "run:PASSWORD='open sesame' true --password=hunter2",
                        "--accept",
                        "file-missing",
                        "--ticket",
                        "OPS-42")
                .exits(0);
    }

    @Test
    @Exhaustive
    void aChangeOutlivesItsRollbackDataAForgettingAndAFloodOfActivity() {
        admin.rotation("forget", done.text("id")).exits(0);
        admin.clock.advance(Duration.ofDays(399));
        admin.preferences()
                .update(draft -> IntStream.rangeClosed(0, Activity.KEPT)
                        .forEach(i -> Activity.add(
                                draft, new Activity.Entry(admin.clock.instant(), null, "watch-added", "noise", null))));
        admin.preferences().update(draft -> Evidence.tidy(draft, admin.clock.instant()));
        assertThat(admin.workspace().activity()).noneMatch(entry -> entry.rotation() != null);
        JsonNode change = change(admin.run("report", "--json", "--cluster", "simulated"));
        assertThat(Stream.of("state", "ticket", "oldAccessor", "newAccessor", "description", "watched")
                        .map(key -> change.path(key).asText()))
                .containsExactly("done", "OPS-42", done.text("oldAccessor"), done.text("newAccessor"), HOSTILE, "none");
        assertThat(change.path("who").asText()).startsWith(System.getProperty("user.name") + "@");
        assertThat(change.path("holders").findValuesAsText("result")).containsExactly("delivered", "delivered");
        assertThat(change.path("accepted").findValuesAsText("code")).containsExactly("file-missing");
        admin.preferences()
                .update(draft -> Evidence.tidy(draft, admin.clock.instant().plus(Duration.ofDays(2))));
        assertThat(Evidence.find(admin.preferences(), done.text("id"))).isEmpty();
    }

    @Test
    @Exhaustive
    void aRollbackKeepsTheProofsOfBothWaysAndItsOwnTicket() {
        admin.clock.advance(Duration.ofHours(1));
        admin.rotation("rollback", done.text("id"), "--ticket", "INC-1").exits(0);
        JsonNode change = change(admin.run("report", "--json"));
        assertThat(change.path("state").asText() + " " + change.path("ticket").asText())
                .isEqualTo("rolled-back OPS-42, INC-1");
        assertThat(change.path("holders")).hasSize(2);
        assertThat(change.at("/rollback/holders")).hasSize(2);
        assertThat(admin.run("report", "--format", "csv")
                        .out()
                        .replace("\"", "")
                        .lines()
                        .filter(row -> row.startsWith("rollback,")))
                .singleElement()
                .asString()
                .contains(change.path("updated").asText())
                .doesNotContain(change.path("started").asText());
        admin.clock.advance(Duration.ofDays(2));
        assertThat(admin.run("report", "--json", "--since", "1d").json().path("changes"))
                .isEmpty();
    }

    @Test
    @Exhaustive
    void aRevocationIsThereWithItsTicket() {
        String id = admin.quietly("token", "revoke", done.text("newAccessor"), "--ticket", "SEC-9")
                .text("id");
        assertThat(admin.run("report", "--format", "csv").out().lines())
                .anyMatch(row -> row.startsWith("change,simulated," + id)
                        && row.contains("SEC-9")
                        && row.contains("revoked, and replaced"));
    }

    @Test
    @Exhaustive
    void eachSecretsAgeStandsAgainstItsPolicy() {
        admin.quietly("token", "max-age", "10d", done.text("newAccessor")).exits(0);
        admin.clock.advance(Duration.ofDays(11));
        JsonNode report = admin.run("report", "--json").exits(0).json();
        assertThat(report.path("tokens")
                        .valueStream()
                        .map(each -> each.path("description").asText() + " " + each.path("ageDays") + " "
                                + each.path("policy").asText() + " "
                                + each.path("verdict").asText()))
                .contains(HOSTILE + " 11 at most 10d overdue", "agents 11 at most 90d (default) within-policy");
        assertThat(report.path("certificates").findValuesAsText("verdict"))
                .hasSizeGreaterThan(3)
                .containsOnly("within-policy");
        simulation.cluster.inject((call, server) -> {
            throw new IllegalStateException("it is down");
        });
        assertThat(admin.run("report").exits(3).out()).contains("its tokens could not be listed", done.text("id"));
    }

    @Test
    void aDescriptionStaysTextAndACommandLosesItsArguments() {
        String page = admin.run("report").exits(0).out();
        String table = admin.run("report", "--format", "csv").exits(0).out();
        assertThat(page).contains("&lt;script&gt;", "OPS-42", "run:true").doesNotContain("<script", "src=", "href=");
        assertThat(table).contains(",\"'=cmd|<script>alert(1)</script> \"\"web\"\"\",");
        assertThat(List.of(page, table, admin.run("report", "--json").out()))
                .noneMatch(text -> text.contains("hunter2") || text.contains("sesame"));
    }

    @Test
    void aWarningIsNotFiledUnderWhatWasNotChecked() {
        done = admin.rotate(simulation.admin.token("wiki", "").accessor(), "--to", "manual:wiki")
                .exits(3);
        simulation.admin.call("DELETE", "acl/token/" + done.text("oldAccessor"), null);
        admin.rotation("resume", done.text("id"), "--confirm", "wiki");

        JsonNode change = change(admin.run("report", "--json"));

        assertThat(change.path("warnings").toString()).contains("Somebody else deleted the old token");
        assertThat(change.path("notChecked").toString()).doesNotContain("Somebody else");
        assertThat(admin.run("report", "--format", "csv").out().lines())
                .anyMatch(row -> row.startsWith("warning,") && row.contains("Somebody else"));
        assertThat(admin.run("report").out()).containsSubsequence("<h4>Warnings</h4>", "Somebody else");
    }

    private JsonNode change(Admin.Result report) {
        return report.json()
                .path("changes")
                .valueStream()
                .filter(each -> each.path("id").asText().equals(done.text("id")))
                .findFirst()
                .orElseThrow();
    }
}
