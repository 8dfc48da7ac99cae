package dev.keyturn.ui.common;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keyturn.token.holder.Holder;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class HolderPhrasesTest {
    @Test
    void aMessageNamesItsHoldersWithoutTheirSyntax() {
        List<Holder> holders = Stream.of("agent@c1", "agent@c1:default", "file@c1:/etc/a", "restart@c1:nomad", "kv:$1")
                .map(Holder::parse)
                .toList();
        assertThat(HolderPhrases.sentence(
                        "add agent@c1:default, agent@c1, restart@c1:nomad and kv:$1, but not agent@c10 or file@c1:/etc/a.bak (--also x)",
                        holders))
                .isEqualTo(
                        "Add the default token slot on c1, the agent token slot on c1, a restart of nomad on c1 and the key $1, but not the agent token slot on c10 or /etc/a.bak on c1.");
    }

    @Test
    void aHolderWithSpacesLosesOnlyItsPrefixUnlessItIsKnown() {
        String text = "confirmed manual:Ansible vault; run@c1:systemctl reload web failed";
        assertThat(HolderPhrases.within(text))
                .isEqualTo("confirmed Ansible vault; the command on c1, systemctl reload web failed");
        assertThat(HolderPhrases.within(text, List.of(Holder.parse("run@c1:systemctl reload web"))))
                .endsWith("; the command “systemctl reload web” on c1 failed");
    }

    @Test
    void whatOnlyLooksLikeAHolderStays() {
        String text = "'agent@c1' lacks agent:read and query:write, see file:notes, service:web or --to kv:a";
        assertThat(HolderPhrases.within(text)).isEqualTo(text);
    }
}
