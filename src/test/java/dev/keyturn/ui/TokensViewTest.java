package dev.keyturn.ui;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Exhaustive;
import dev.keyturn.lab.Simulation;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javafx.scene.control.TableView;
import javafx.scene.control.TextField;
import javafx.scene.input.KeyCode;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class TokensViewTest {
    @RegisterExtension
    @Order(1)
    final Admin admin = new Admin();

    @RegisterExtension
    @Order(2)
    final Simulation simulation = new Simulation();

    @RegisterExtension
    @Order(3)
    final WindowDriver window = new WindowDriver();

    @Test
    @Exhaustive
    void tenThousandTokensAreSearchedSortedFilteredAndScrolledWithoutAStall() {
        Random random = new Random(8);
        for (int i = 0; i < 10_000; i++) {
            simulation.cluster.addToken(
                    Map.of(
                            "Description",
                            "service %05d of team %d".formatted(i, random.nextInt(50)),
                            "Policies",
                            List.of(Map.of("Name", "agents"))),
                    Duration.ofDays(i < 100 ? 100 + i : random.nextInt(80)));
        }
        admin.workspace().clusters().add(simulation.saved(), false);
        window.open(admin.wiring());
        window.click("#tokensTab");
        window.awaitText("10,003 in simulated");
        window.click("Description");
        window.click("Description");
        window.awaitText("service 09999");
        window.choose("#filter", "Older than 90 days");
        window.awaitText("102 of 10,003");
        window.fill("#search", "0004 SERVICE");
        window.awaitText("11 of 10,003");
        window.fill("#search", "no such token");
        window.screenshot("tokens-no-match");
        window.choose("#filter", "All tokens");

        TableView<?> table = (TableView<?>) window.find("#tokenTable");
        TextField search = (TextField) window.find("#search");
        List<Duration> costs = new ArrayList<>();
        Stream.of("s", "se", "team 1", "team 12", "team", "")
                .forEach(query -> costs.add(window.cost(() -> search.setText(query))));
        IntStream.range(0, 6).forEach(column -> costs.add(window.cost(() -> sortBy(table, column))));
        IntStream.of(9_000, 20, 5_000).forEach(row -> costs.add(window.cost(() -> table.scrollTo(row))));
        System.out.println("FX thread time for each search, sort and scroll of 10,000 tokens, in ms: "
                + costs.stream().map(Duration::toMillis).toList());
        assertThat(costs).allMatch(cost -> cost.toMillis() < 300);
    }

    @Test
    @Exhaustive
    void theConnectionDialogImportsTheEnvironmentAndWorksByKeyboard() {
        admin.environment.putAll(Map.of(
                "CONSUL_HTTP_ADDR",
                simulation.cluster.endpoint("s1").toString(),
                "CONSUL_HTTP_TOKEN",
                simulation.cluster.management().reveal(),
                "CONSUL_CACERT",
                admin.file("ca.pem", simulation.saved().caPem()).toString()));
        window.open(admin.wiring());
        window.click("#connect");
        window.robot.push(KeyCode.ESCAPE);
        window.click("#connect");

        window.awaitText("Filled in from the environment.");
        window.click("Save");
        window.awaitText("The cluster has no name.");
        window.fill("#name", "imported");
        window.robot.push(KeyCode.ENTER);
        window.awaitText("Scanned just now.");
        window.robot.push(KeyCode.SHORTCUT, KeyCode.DIGIT2);
        window.awaitText("3 in imported");
        window.robot.push(KeyCode.SHORTCUT, KeyCode.DIGIT0);
        window.awaitText("Added the cluster at");
        window.robot
                .push(KeyCode.SHORTCUT, KeyCode.DIGIT2)
                .push(KeyCode.SHORTCUT, KeyCode.F)
                .write("agents")
                .push(KeyCode.ENTER);
        window.awaitText("Rotate “agents”");
    }

    private static <T> void sortBy(TableView<T> table, int column) {
        table.getSortOrder().setAll(List.of(table.getColumns().get(column)));
    }
}
