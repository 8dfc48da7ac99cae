package dev.keyturn.cli.common;

import dev.keyturn.base.PlainText;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** Prints rows in columns that are padded to their widest cell. */
public final class TextTable {
    private final List<List<String>> rows = new ArrayList<>();

    public TextTable(String... headings) {
        row(headings);
    }

    public void row(String... cells) {
        rows.add(Stream.of(cells)
                .map(cell -> cell.isEmpty() ? "-" : PlainText.line(cell))
                .toList());
    }

    public void printTo(Terminal terminal, String ifEmpty) {
        if (rows.size() == 1) {
            terminal.print(ifEmpty);
            return;
        }
        int[] widths = new int[rows.get(0).size()];
        for (List<String> row : rows) {
            Arrays.setAll(
                    widths, column -> Math.max(widths[column], row.get(column).length()));
        }
        for (List<String> row : rows) {
            StringBuilder line = new StringBuilder();
            for (int column = 0; column < widths.length - 1; column++) {
                String cell = row.get(column);
                line.append(cell).append(" ".repeat(widths[column] - cell.length() + 2));
            }
            terminal.print(line + row.get(widths.length - 1));
        }
    }
}
