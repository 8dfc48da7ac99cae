package dev.keyturn.activity;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.AlphaChars;
import net.jqwik.api.constraints.Chars;
import org.junit.jupiter.api.Test;

class CommandLinesTest {
    @Test
    void aKnownCommandLosesItsArgumentsAndTheRestOfTheTextStays() {
        List<String> holders = List.of("run:deploy", "run@web-1:KEY='a b' deploy --password=x; true", "file:/run/x y");
        assertThat(CommandLines.shortened("added " + String.join(", ", holders) + "; accepted no-holder", holders))
                .isEqualTo("added run:deploy \u2026, run@web-1:deploy \u2026, file:/run/x y; accepted no-holder");
    }

    @Test
    void otherTextStaysText() {
        assertThat(List.of("nightly dry-run: billing export", "dry-run:billing export", "first run: billing"))
                .allSatisfy(text -> assertThat(CommandLines.shortened(text)).isEqualTo(text));
    }

    @Property(seed = "1", tries = 200)
    void noArgumentSurvivesWhetherTheCommandIsKnownOrNot(
            @ForAll @AlphaChars @Chars({' ', '\'', '=', '$', '\\', ';'}) String before, @ForAll boolean known) {
        String holder = "run@n:tool " + before + " hunter2";
        String once = CommandLines.shortened("because " + holder + " failed", known ? List.of(holder) : List.of());
        assertThat(once).startsWith("because run@n:tool \u2026").doesNotContain("hunter2");
        assertThat(CommandLines.shortened(once)).isEqualTo(once);
    }
}
