package dev.keyturn.token.holder;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;

class HolderGroupTest {
    @Property(seed = "17")
    void everyHolderIsInOneLineAndOnlyLikeNodesShareAGroup(
            @ForAll @Size(max = 40) List<@IntRange(min = 0, max = 7) Integer> nodes) {
        List<Holder> holders = new ArrayList<>(List.of(Holder.parse("kv:app"), Holder.manual("CI")));
        for (int i = 0; i < nodes.size(); i++) {
            String node = "web-" + i;
            List<Holder> possible = List.of(
                    Holder.services(node),
                    Holder.parse("file@" + node + ":/etc/" + node + ".hcl"),
                    Holder.on(node, Holder.Kind.PROCESS, "" + i));
            for (int bit = 0; bit < 3; bit++) {
                if ((nodes.get(i) >> bit & 1) == 1) {
                    holders.add(possible.get(bit));
                }
            }
        }

        List<HolderGroup> groups = HolderGroup.fold(holders, holder -> "", Set.of());

        assertThat(groups.stream().flatMap(group -> group.lines().stream()).flatMap(line -> line.holders().stream()))
                .containsExactlyInAnyOrderElementsOf(holders);
        assertThat(groups)
                .hasSize(2
                        + (int) nodes.stream()
                                .filter(places -> places > 0)
                                .distinct()
                                .count());
    }

    @Test
    void aNodeStandsApartIfItsStateDiffersOrItIsAskedFor() {
        List<Holder> holders =
                Stream.of("a", "b", "c", "d").map(Holder::services).toList();

        assertThat(HolderGroup.fold(
                        holders, holder -> holder.equals(holders.get(1)) ? "failed" : "proven", Set.of("d")))
                .extracting(HolderGroup::nodes)
                .containsExactly(List.of("b"), List.of("d"), List.of("a", "c"));
    }
}
