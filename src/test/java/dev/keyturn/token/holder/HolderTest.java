package dev.keyturn.token.holder;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.keyturn.base.BadInputException;
import dev.keyturn.cluster.saved.NodeId;
import dev.keyturn.cluster.saved.NodePattern;
import java.nio.file.Path;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HolderTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "agent@n1, dc2/web-*|agent@n1,dc2/web-*",
                "agent@n1:agent|agent@n1",
                "agent@n1:agent_master|agent@n1:agent_recovery",
                "file:/etc/./a:b@c|file:/etc/a:b@c",
                "kv:/app/token|kv:app/token",
                "services@n1, web-*|services@n1,web-*",
                "file@n1:/etc/{node}/a:b|file@n1:/etc/{node}/a:b",
                "run@*: systemctl restart a|run@*:systemctl restart a",
                "run:ssh u@h 'cat > a:b'|run:ssh u@h 'cat > a:b'",
                " manual:Ansible |manual:Ansible",
                "restart@n1,n2: nomad.service|restart@n1,n2:nomad",
                "restart@*:app@{node}|restart@*:app@{node}",
                "config:proxy-defaults/global|config:proxy-defaults/global",
                "keyturn|keyturn"
            })
    void isSplitAtTheFirstColon(String typed, String canonical) {
        assertThat(Holder.parse(typed)).hasToString(canonical).isEqualTo(Holder.parse(canonical));
    }

    @Test
    void aRelativePathIsRememberedAsAnAbsoluteOne() {
        assertThat(Holder.parse("file:a/b").argument())
                .isEqualTo(Path.of("a/b").toAbsolutePath().toString());
        assertThat(Holder.parse("file:~/t").argument()).isEqualTo(System.getProperty("user.home") + "/t");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "agent",
                "agent@",
                "agent@a,,b",
                "agent@a:nope",
                "file",
                "file:",
                "file@n1:relative",
                "file@n1:/folder/",
                "services",
                "services@n1:x",
                "kv@dc1,dc2:a",
                "store@n1:vault/a",
                "store:vault",
                "manual@n1:a",
                "run@n1",
                "kv:a/",
                "run:  ",
                "manual",
                "nope:x",
                "restart:nomad",
                "restart@n1",
                "restart@n1:-f",
                "restart@n1:a b",
                "restart@n1:a;b",
                "restart@n1:multi-user.target",
                "config:global",
                "keyturn:x"
            })
    void anIncompleteOneIsRefusedWithAHint(String typed) {
        assertThat(catchThrowableOfType(BadInputException.class, () -> Holder.parse(typed))
                        .hint())
                .isNotEmpty();
    }

    @Property(seed = "5", tries = 2000)
    void whateverIsAcceptedReadsBackTheSame(@ForAll("holderLike") String typed) {
        Holder holder;
        try {
            holder = Holder.parse(typed);
        } catch (BadInputException e) {
            return;
        }
        assertThat(Holder.parse(holder.toString())).isEqualTo(holder);
    }

    @Provide
    Arbitrary<String> holderLike() {
        return Combinators.combine(
                        Arbitraries.of(
                                "agent@",
                                "services@",
                                "file@",
                                "run@",
                                "file:",
                                "kv:",
                                "run:",
                                "manual:",
                                "restart@",
                                "config:"),
                        Arbitraries.of("a", "*", ",", "/", ":", "@", " ", "..", "default", "\0")
                                .list()
                                .ofMaxSize(6))
                .as((kind, parts) -> kind + String.join("", parts));
    }

    @Property(seed = "6", tries = 2000)
    void aGlobMatchesAsItsRegularExpressionWould(@ForAll("globs") String glob, @ForAll("names") String name) {
        assertThat(new NodePattern(glob).matches(new NodeId("dc1", name)))
                .isEqualTo(
                        name.matches(glob.replace(".", "\\.").replace("?", ".").replace("*", ".*")));
        assertThat(new NodePattern("dc2/" + glob).matches(new NodeId("dc1", name)))
                .isFalse();
    }

    @Provide
    Arbitrary<String> globs() {
        return Arbitraries.strings().withChars("ab.*?").ofMaxLength(6);
    }

    @Provide
    Arbitrary<String> names() {
        return Arbitraries.strings().withChars("ab.").ofMaxLength(6);
    }
}
