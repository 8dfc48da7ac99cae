package dev.keyturn.cert.inventory.source;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.file.InputLimit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finds the targets in a list as people keep it: one a line, or in one column of a spreadsheet. */
public final class TargetList {
    private static final int MOST_LINES = 100_000;
    private static final int LONGEST_ENTRY = 4096;
    private static final int MOST_COLUMNS = 64;
    private static final List<String> SEPARATORS = List.of("\t", ";", ",");
    private static final Pattern COMMENT = Pattern.compile("(^|\\s)#.*");
    private static final Pattern BETWEEN = Pattern.compile("[\\s,;]+");
    private static final Predicate<String> ADDRESS = Pattern.compile(
                    "\"?(\\w+://[^\\s,;]*|(?!\\d+:[\\d:]+$)[^\\s,;]*:\\d+\"?)")
            .asMatchPredicate();

    /** These are the headings of a column of targets, the surest first. */
    private static final List<Predicate<String>> HEADINGS = Stream.of(
                    "targets?",
                    "(ip |host |server )?address(es)?|endpoints?",
                    "hosts?( ?name)?|fqdn|ip",
                    "urls?|servers?",
                    "files?|paths?")
            .map(names -> Pattern.compile("(?i)" + names).asMatchPredicate())
            .toList();

    private TargetList() {}

    /** Returns the entries, which are still to be parsed. Throws if the list is too long, or it is not clear which column is meant. */
    public static List<String> entries(String saved, String source) {
        if (saved.length() > InputLimit.TARGET_LIST.bytes()) {
            throw InputLimit.TARGET_LIST.exceededBy(source);
        }
        if (saved.lines().count() > MOST_LINES) {
            throw new BadInputException(source + " has more than 100,000 lines", "split the list");
        }
        String text = saved.replace('\u00a0', ' ').replace("\ufeff", "").replace("\u200b", "");
        List<String> lines =
                text.lines().map(line -> COMMENT.matcher(line).replaceFirst("")).toList();
        List<String> entries = SEPARATORS.stream()
                .flatMap(separator -> underHeading(rows(text, separator)).stream())
                .findFirst()
                .or(() -> SEPARATORS.stream()
                        .flatMap(separator -> byContent(rows(String.join("\n", lines), separator), source).stream())
                        .findFirst())
                .orElseGet(() -> lines.stream().flatMap(TargetList::inLine).toList());
        if (entries.size() > MOST_LINES) {
            throw new BadInputException(source + " has more than 100,000 targets", "split the list");
        }
        if (entries.stream().anyMatch(entry -> entry.length() > LONGEST_ENTRY)) {
            throw new BadInputException(
                    source + " has a line that is too long for a path or an address",
                    "check that it is a list of targets");
        }
        return entries;
    }

    /** Several addresses may share a line. Anything else is one path, which may have spaces and commas. */
    private static Stream<String> inLine(String line) {
        List<String> words =
                BETWEEN.splitAsStream(line).filter(word -> !word.isEmpty()).toList();
        return words.stream().allMatch(ADDRESS) ? words.stream() : Stream.of(line.strip());
    }

    /** Returns the column that a heading names, with the port from its own column if there is one. Rows above it are titles. */
    private static Optional<List<String>> underHeading(List<List<String>> rows) {
        for (int at = 0; at < rows.size() && rows.get(at).stream().noneMatch(ADDRESS); at++) {
            List<String> headings = rows.get(at);
            List<List<String>> body = rows.subList(at + 1, rows.size());
            List<Integer> named = HEADINGS.stream()
                    .flatMap(heading -> columns(headings, heading))
                    .toList();
            if (named.isEmpty()) {
                continue;
            }
            Optional<Integer> withAddresses = named.stream()
                    .filter(column -> body.stream().anyMatch(row -> ADDRESS.test(cell(row, column))))
                    .findFirst();
            // A lone word such as "servers" may be a folder, unless it stands first and addresses follow.
            if (headings.size() == 1 && (at > 0 || withAddresses.isEmpty())) {
                return Optional.empty();
            }
            int port = columns(headings, "port"::equalsIgnoreCase).findFirst().orElse(-1);
            int column = port >= 0 ? named.get(0) : withAddresses.orElse(named.get(0));
            return Optional.of(body.stream()
                    .filter(row -> !row.equals(headings) && !cell(row, column).isEmpty())
                    .flatMap(row -> inLine(withPort(cell(row, column), port < 0 ? "" : cell(row, port))))
                    .toList());
        }
        return Optional.empty();
    }

    /** Returns the one column that has addresses, if something else stands beside them. It serves where Keyturn knows no heading. */
    private static Optional<List<String>> byContent(List<List<String>> rows, String source) {
        if (rows.stream()
                .noneMatch(row -> row.stream().anyMatch(ADDRESS)
                        && !row.stream().flatMap(TargetList::inLine).allMatch(ADDRESS))) {
            return Optional.empty();
        }
        List<Integer> candidates = rows.stream()
                .flatMap(row -> columns(row, ADDRESS))
                .distinct()
                .sorted()
                .toList();
        if (candidates.size() > 1) {
            List<String> numbers =
                    candidates.stream().map(each -> Integer.toString(each + 1)).toList();
            throw new BadInputException(
                    source + " has addresses in the columns " + PlainText.few(numbers),
                    "put the heading Address above the one that is meant");
        }
        int column = candidates.get(0);
        return Optional.of(rows.stream()
                .dropWhile(row -> row.size() > 1 && !cell(row, column).matches(".*[.:/].*"))
                .flatMap(row -> inLine(row.size() == 1 ? row.get(0) : cell(row, column)))
                .toList());
    }

    private static String withPort(String host, String port) {
        boolean bareIpv6 = host.matches("[\\p{XDigit}]*:[\\p{XDigit}]*:[\\p{XDigit}:]*");
        if (port.isEmpty() || (ADDRESS.test(host) && !bareIpv6)) {
            return host;
        }
        return (bareIpv6 ? "[" + host + "]" : host) + ":" + port.replaceFirst("[.,]0+$", "");
    }

    /** Splits as RFC 4180 does, and leaves out empty rows and comments. */
    private static List<List<String>> rows(String text, String separator) {
        Matcher cells = Pattern.compile("\\G(?: *+\"((?:[^\"]++|\"\")*+)\" *+|([^" + separator + "\\r\\n]*+))("
                        + separator + "|\\r\\n?|\\n|\\z)")
                .matcher(text);
        List<List<String>> rows = new ArrayList<>();
        List<String> row = new ArrayList<>();
        while (cells.find()) {
            if (row.size() < MOST_COLUMNS) {
                row.add((cells.group(1) == null
                                ? cells.group(2)
                                : cells.group(1).replace("\"\"", "\""))
                        .strip());
            }
            if (!cells.group(3).equals(separator)) {
                if (!row.stream().allMatch(String::isEmpty) && !row.get(0).matches("(?s)#.+")) {
                    rows.add(row);
                }
                row = new ArrayList<>();
            }
        }
        return rows;
    }

    private static Stream<Integer> columns(List<String> row, Predicate<String> wanted) {
        return IntStream.range(0, row.size())
                .filter(at -> wanted.test(row.get(at)))
                .boxed();
    }

    private static String cell(List<String> row, int column) {
        return column < row.size() ? row.get(column) : "";
    }
}
