package dev.keyturn.cluster.live;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.cluster.route.Route;
import dev.keyturn.cluster.saved.ConsulForm;
import dev.keyturn.cluster.saved.SavedConsul;
import dev.keyturn.consul.config.AgentDataDir;
import dev.keyturn.consul.tls.Member;
import dev.keyturn.net.Endpoint;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KnownNodesTest {
    private final KnownNodes known = KnownNodes.NONE.withAgents(
            List.of(agent("s1", true), agent("s2", true), agent("s3", true), agent("c1", false)));

    @Test
    void aServerThatHasJustRestartedMakesKeyturnForgetNobody() {
        assertThat(known.withAgents(List.of(agent("s1", true))).agents())
                .extracting(Node::name)
                .containsExactly("s1", "s2", "s3", "c1");
    }

    @Test
    void aListWithMostServersIsBelieved() {
        assertThat(known.withAgents(List.of(agent("s1", true), agent("s2", true)))
                        .agents())
                .extracting(Node::name)
                .containsExactly("s1", "s2");
    }

    @ParameterizedTest
    @ValueSource(strings = {"s1", "=10.0.0.1", "s1=", "$(x)=10.0.0.1"})
    void aNodeNeedsAPlainNameAndAnAddress(String typed) {
        SavedConsul cluster = new ConsulForm("lab")
                .addresses("10.0.0.1")
                .token(Secret.randomUuid())
                .build();

        assertThatThrownBy(() -> known.withTyped(cluster, List.of(typed)))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining("does not name a node");
    }

    @Property(seed = "18", tries = 200)
    void anAgentsSnapshotLeavesThoseWhoseLastLineSaysAlive(@ForAll List<@IntRange(min = 0, max = 9) Integer> events) {
        StringBuilder snapshot = new StringBuilder("clock: 4\n");
        Set<String> alive = new TreeSet<>();
        for (int event : events) {
            String name = "node " + event / 2;
            snapshot.append(
                    event % 2 == 0
                            ? "alive: " + name + (event < 4 ? " [fd00::1]:8301\n" : " 10.0.0.1:8301\n")
                            : "not-alive: " + name + "\n");
            alive.remove(name);
            if (event % 2 == 0) {
                alive.add(name);
            }
        }

        assertThat(AgentDataDir.membersIn((snapshot + "alive: cut sho").getBytes(UTF_8)))
                .allMatch(member -> Set.of("fd00::1", "10.0.0.1").contains(member.address()))
                .extracting(Member::name)
                .containsExactlyElementsOf(alive);
    }

    private static Node agent(String name, boolean server) {
        return new Node(
                new Member(name, "id of " + name, "dc1", "10.0.0.1", server, true, false, 8300),
                new Route(new Endpoint(true, "10.0.0.1", 8501), Route.Origin.PORT_RULE, null),
                name);
    }
}
