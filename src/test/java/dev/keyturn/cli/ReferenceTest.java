package dev.keyturn.cli;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.Worded;
import dev.keyturn.cert.inventory.Finding;
import dev.keyturn.lab.Admin;
import dev.keyturn.lab.Io;
import dev.keyturn.token.audit.AuditFinding;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** The reference has every command, flag and code of the product, and no other. */
class ReferenceTest {
    private static final Path DOCS = Path.of("docs");
    private static final String GENERATED = "## Every command\n";

    @RegisterExtension
    final Admin admin = new Admin();

    @Test
    void theCommandsAndFlagsAreThoseOfTheProduct() {
        Path file = DOCS.resolve("commands.md");
        String page = Io.read(file);
        String opening = page.substring(0, page.indexOf(GENERATED));
        List<String> common = matches("`(--[a-z-]+)", opening);
        String expected = opening
                + GENERATED
                + commands().map(command -> section(command, common)).collect(joining());
        if (Boolean.getBoolean("rewrite")) {
            Io.get(() -> Files.writeString(file, expected));
        }

        assertThat(page).as("-Drewrite=true brings it up to date").isEqualTo(expected);
        assertThat(common).isNotEmpty().isSubsetOf(flags(commands()));
    }

    @Test
    void theJsonPageNamesEveryCommandAndNoOther() {
        String page = Io.read(DOCS.resolve("json.md"));
        String firstCells =
                String.join("", matches("(?m)^\\| (`[^|]*)", page.substring(0, page.indexOf("## Objects"))));

        assertThat(Set.copyOf(matches("`([a-z][a-z-]*(?: [a-z][a-z-]*)?)[ `]", firstCells)))
                .containsExactlyInAnyOrderElementsOf(
                        commands().map(ReferenceTest::name).toList());
    }

    @Test
    void theCodesAreThoseOfTheProductAndEachIsExplained() {
        List<String> codes = Stream.<Worded[]>of(ErrorCode.values(), Finding.Code.values(), AuditFinding.Code.values())
                .flatMap(Stream::of)
                .map(Worded::word)
                .toList();

        assertThat(matches("(?m)^\\| `([^`]+)` \\| .{20,} \\|$", Io.read(DOCS.resolve("codes.md"))))
                .containsExactlyInAnyOrderElementsOf(codes);
    }

    @Test
    void theBlockersThatCanBeAcceptedSaySo() {
        assertThat(matches(
                        "(?m)^\\| `([^`]+)` \\| .*(?:[Yy]ou (?:can )?accept (?:it|this)|Accept this|--accept requests-denied).*$",
                        Io.read(DOCS.resolve("codes.md"))))
                .containsExactlyInAnyOrderElementsOf(Stream.of(ErrorCode.values())
                        .filter(ErrorCode::canBeAccepted)
                        .map(Worded::word)
                        .toList());
    }

    @Test
    void anErrorLeadsToItsEntry() {
        String error = admin.run("rotation", "show", "0000").exits(1).err();

        assertThat(matches("keyturn explain (\\S+)", error)).containsExactly("unknown-rotation");
        assertThat(admin.run("explain", "unknown-rotation").exits(0).out()).contains("'rotation list' shows them");
        assertThat(admin.run("explain", "no-such-code", "--json")
                        .exits(2)
                        .json()
                        .at("/error/code")
                        .asText())
                .isEqualTo("bad-input");
    }

    @Test
    void theExamplesUseOnlyFlagsThatTheirCommandsHave() {
        List<String> examples = pages().flatMap(page ->
                        matches(
                                "(?m)^(?:sudo )?keyturn ([a-z].*)",
                                Io.read(page).replace("\\\n", " "))
                                .stream())
                .map(line -> line.replaceAll("'[^']*'|\"[^\"]*\"| [|#] .*", "") + " ")
                .toList();

        assertThat(examples).hasSizeGreaterThan(50).allSatisfy(example -> {
            Set<String> flags = flags(commands().filter(command -> example.startsWith(name(command) + " ")));
            assertThat(flags).as(example).isNotEmpty().containsAll(matches(" (--[a-z-]+)", example));
        });
    }

    @Test
    void everyLinkLeadsToAPageAndAHeading() {
        List<String> links = pages().flatMap(page -> matches("]\\(((?!https?:)[^)]+)\\)", Io.read(page)).stream()
                        .map(link -> link.startsWith("#")
                                ? page + link
                                : page.resolveSibling(link).toString()))
                .distinct()
                .toList();

        assertThat(links).hasSizeGreaterThan(50);
        assertThat(links.stream().filter(link -> !leadsSomewhere(link))).isEmpty();
    }

    private static boolean leadsSomewhere(String link) {
        String[] parts = link.split("#", 2);
        Path page = Path.of(parts[0]);
        return Files.exists(page)
                && (parts.length == 1
                        || matches("(?m)^#+ (.*)", Io.read(page).toLowerCase(Locale.ROOT)).stream()
                                .map(heading ->
                                        heading.replaceAll("[^\\w -]", "").replace(' ', '-'))
                                .anyMatch(parts[1]::equals));
    }

    private static String section(CommandSpec command, List<String> common) {
        String rows = Stream.<ArgSpec>concat(
                        command.positionalParameters().stream(),
                        command.options().stream().filter(option -> !common.contains(option.longestName())))
                .map(each -> "| `" + usage(each).replace("|", "\\|") + "` | "
                        + sentence(each.description()).replace("|", "\\|") + " |\n")
                .collect(joining());
        return "\n### " + name(command) + "\n\n"
                + sentence(command.usageMessage().description()) + "\n"
                + (rows.isEmpty() ? "" : "\n| Argument | Meaning |\n|---|---|\n" + rows);
    }

    private static String usage(ArgSpec argument) {
        if (argument instanceof OptionSpec option) {
            return option.longestName() + (option.arity().max() == 0 ? "" : " " + option.paramLabel());
        }
        return argument.paramLabel() + (argument.isMultiValue() ? "..." : "");
    }

    private static String sentence(String[] lines) {
        return String.join(" ", lines).replace("%n", " ").replace("*", "\\*").replace("<", "\\<");
    }

    private static Set<String> flags(Stream<CommandSpec> commands) {
        return commands.flatMap(command -> command.options().stream())
                .flatMap(option -> Stream.of(option.names()))
                .collect(toSet());
    }

    private static Stream<CommandSpec> commands() {
        return leaves(Commands.all().getCommandSpec());
    }

    private static Stream<CommandSpec> leaves(CommandSpec command) {
        return command.subcommands().isEmpty()
                ? Stream.of(command)
                : command.subcommands().values().stream().flatMap(each -> leaves(each.getCommandSpec()));
    }

    private static String name(CommandSpec command) {
        return command.qualifiedName().substring("keyturn ".length());
    }

    private static Stream<Path> pages() {
        return Stream.concat(Stream.of(Path.of("README.md")), Io.filesUnder(DOCS).stream())
                .filter(file -> file.toString().endsWith(".md"));
    }

    private static List<String> matches(String pattern, String text) {
        return Pattern.compile(pattern)
                .matcher(text)
                .results()
                .map(found -> found.group(1))
                .toList();
    }
}
