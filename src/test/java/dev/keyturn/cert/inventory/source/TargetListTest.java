package dev.keyturn.cert.inventory.source;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TargetListTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "# ours\na.example:443, b.example:8501  # two\n",
                "Address,Owner\r\na.example:443,Ann\r\nb.example:8501,\"Lee, Bo\"\r\n,\r\n",
                "\ufeffsep=;\nTLS ports, 2026;;\n\n#;Runbook;ADDRESS\n1;https://wiki/a;a.example:443\n2;;b.example:8501",
                "Owner\tHost\tPort\nAnn\ta.example\t443\n\"Bo\nLee\"\tb.example\t8501.0\n",
                "\"Address\"\n\"a.example:443\"\n\"b.example:8501\"\n",
                "Besitzer;Adresse;Zeit\nAnn;a.example:443;10:30\nBo;b.example:8501;11:00\n",
                "a.example:443,Ann\n# c.example:1,gone\nb.example:8501,Bo\n",
                "a.example:443,,\nb.example:8501,,\n,,\n"
            })
    void aSpreadsheetGivesWhatThePlainListGives(String saved) {
        assertThat(TargetList.entries(saved, "f")).containsExactly("a.example:443", "b.example:8501");
    }

    @Test
    void pathsStayWholeAndARowWithoutAPortIsNotLost() {
        assertThat(TargetList.entries("certs, old/a b.pem\nservers\na:1\n", "f"))
                .containsExactly("certs, old/a b.pem", "servers", "a:1");
        assertThat(TargetList.entries("a.example,Ann\nb.example:1,Bo\n", "f"))
                .containsExactly("a.example", "b.example:1");
    }

    @Test
    void anUnclearColumnAndTooManyLinesAreNamed() {
        assertThatThrownBy(() -> TargetList.entries("a:1,Ann,https://wiki/a\n", "f"))
                .hasMessage("f has addresses in the columns 1, 3");
        assertThatThrownBy(() -> TargetList.entries("a:1\n".repeat(100_001), "f"))
                .hasMessageContaining("100,000 lines");
        assertThatThrownBy(() -> TargetList.entries("a".repeat(5000), "f")).hasMessageContaining("too long");
    }

    @Property(seed = "5", tries = 300)
    void whateverStandsInTheOtherColumnIsNotProbed(
            @ForAll @Size(min = 1, max = 5)
                    List<@StringLength(max = 12) @Chars({'a', ':', '1', ',', ';', '\t', '"', '\n', '#', ' '}) String>
                            notes,
            @ForAll @IntRange(max = 2) int choice) {
        String separator = List.of(",", ";", "\t").get(choice);
        String saved = notes.stream()
                .map(note -> "a.example:443" + separator + "\"" + note.replace("\"", "\"\"") + "\"")
                .collect(joining("\r\n", "Address" + separator + "Note\r\n", ""));

        assertThat(TargetList.entries(saved, "f")).hasSameSizeAs(notes).containsOnly("a.example:443");
    }
}
