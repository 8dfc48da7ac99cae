package dev.keyturn.consul.config;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Splits HCL or JSON into its blocks and their plain values. It refuses nothing, and takes time in step with the text. */
final class HclScanner {
    private static final int DEEPEST = 32;
    private static final Pattern HEREDOC = Pattern.compile("<<-?(\\w+)\\r?\\n");
    private static final Pattern UNICODE_ESCAPE = Pattern.compile("\\\\u\\p{XDigit}{4}");

    private final String text;
    private final List<Block> blocks = new ArrayList<>();
    private final Deque<Block> open = new ArrayDeque<>();
    private final List<String> keys = new ArrayList<>();
    private boolean assigning;
    private int at;

    /** Holds an object. Its path is the keys that lead to it, in lower case, with dots between and lists left out. */
    record Block(List<String> keys, String path, @Nullable Block top, boolean list, Map<String, String> values) {
        private Block(List<String> keys, @Nullable Block top, boolean list) {
            this(keys, String.join(".", keys), top, list, new LinkedHashMap<>());
        }

        String value(String key) {
            return values.getOrDefault(key, "");
        }

        /** Returns the block at the top of the file that this one is, or is in. */
        Block outermost() {
            return top == null ? this : top;
        }

        /** Leaves the values out, which may be tokens. */
        @Override
        public String toString() {
            return path;
        }
    }

    private HclScanner(String text) {
        this.text = text;
    }

    static List<Block> of(String text) {
        HclScanner outline = new HclScanner(text);
        Block file = new Block(List.of(), null, false);
        outline.blocks.add(file);
        outline.open.push(file);
        while (outline.at < text.length()) {
            outline.step();
        }
        return outline.blocks;
    }

    private void step() {
        char c = text.charAt(at);
        if (c == '#' || text.startsWith("//", at)) {
            skipPast("\n");
        } else if (text.startsWith("/*", at)) {
            at += 2;
            skipPast("*/");
        } else if (c == '"') {
            word(quoted());
        } else if (c == '<') {
            skipHeredoc();
        } else if (isWordPart(c)) {
            int start = at;
            while (at < text.length() && isWordPart(text.charAt(at))) {
                at++;
            }
            if (assigning && text.startsWith("null", start) && at - start == "null".length()) {
                endEntry();
            } else {
                word(text.substring(start, at));
            }
        } else {
            at++;
            punctuation(c);
        }
    }

    private void punctuation(char c) {
        Block current = open.element();
        if (c == '=' || c == ':') {
            assigning = true;
        } else if (c == '{' || c == '[') {
            boolean inside = current.top != null || (!current.list && !current.keys.isEmpty());
            Block block = new Block(
                    Stream.concat(current.keys.stream(), keys.stream())
                            .limit(DEEPEST)
                            .toList(),
                    inside ? current.outermost() : null,
                    c == '[');
            open.push(block);
            blocks.add(block);
            endEntry();
        } else if (c == '}' || c == ']' || c == ',') {
            if (c != ',' && open.size() > 1) {
                open.pop();
            }
            endEntry();
        }
    }

    private void word(String word) {
        if (!assigning) {
            keys.add(word.toLowerCase(Locale.ROOT));
            return;
        }
        if (!keys.isEmpty()) {
            open.element().values.put(keys.get(keys.size() - 1), word);
        }
        endEntry();
    }

    private void endEntry() {
        keys.clear();
        assigning = false;
    }

    private String quoted() {
        StringBuilder value = new StringBuilder();
        for (at++; at < text.length() && text.charAt(at) != '"'; at++) {
            if (text.startsWith("\\u", at)
                    && UNICODE_ESCAPE.matcher(text).region(at, text.length()).lookingAt()) {
                value.append((char) Integer.parseInt(text, at + 2, at + 6, 16));
                at += 5;
                continue;
            }
            if (text.charAt(at) == '\\' && at + 1 < text.length()) {
                int control = "nrt".indexOf(text.charAt(++at));
                value.append(control < 0 ? text.charAt(at) : "\n\r\t".charAt(control));
            } else {
                value.append(text.charAt(at));
            }
        }
        at++;
        return value.toString();
    }

    private void skipHeredoc() {
        Matcher start = HEREDOC.matcher(text).region(at, text.length());
        if (!start.lookingAt()) {
            at++;
            return;
        }
        at = start.end();
        for (String line = ""; at < text.length() && !line.strip().equals(start.group(1)); ) {
            int from = at;
            skipPast("\n");
            line = text.substring(from, at);
        }
        endEntry();
    }

    private void skipPast(String end) {
        int found = text.indexOf(end, at);
        at = found < 0 ? text.length() : found + end.length();
    }

    private static boolean isWordPart(char c) {
        return Character.isLetterOrDigit(c) || c == '_' || c == '-' || c == '.';
    }
}
