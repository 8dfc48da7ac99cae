package dev.keyturn.base.file;

import java.util.Optional;

/** Reads the manual, which is packed with the program. */
public final class Manual {
    private Manual() {}

    /** Returns a page as Markdown. */
    public static String page(String file) {
        return InputFiles.resource(Manual.class, "manual/" + file);
    }

    /** Returns what the page of codes says of one, as plain text. */
    public static Optional<String> entry(String code) {
        String start = "| `" + code + "` | ";
        return page("codes.md")
                .lines()
                .filter(line -> line.startsWith(start))
                .findFirst()
                .map(line -> line.substring(start.length(), line.length() - " |".length())
                        .replaceAll("\\[([^]]+)]\\(([\\w-]+\\.md)[^)]*\\)", "$1 (see $2)")
                        .replace("**", "")
                        .replace('`', '\''));
    }
}
