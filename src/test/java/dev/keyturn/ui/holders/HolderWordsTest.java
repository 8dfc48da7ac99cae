package dev.keyturn.ui.holders;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keyturn.token.holder.Holder;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class HolderWordsTest {
    @Test
    void aMessageNamesItsHoldersWithoutTheirSyntax() {
        List<Holder> holders = Stream.of("agent@c1", "agent@c1:default", "file@c1:/etc/a", "restart@c1:nomad", "kv:$1")
                .map(Holder::parse)
                .toList();

        assertThat(HolderWords.sentence(
                        "add agent@c1:default, agent@c1, restart@c1:nomad and kv:$1, but not agent@c10 or file@c1:/etc/a.bak (--also x)",
                        holders))
                .isEqualTo(
                        "Add the default token slot on c1, the agent token slot on c1, a restart of nomad on c1 and the key $1, but not agent@c10 or file@c1:/etc/a.bak.");
    }
}
