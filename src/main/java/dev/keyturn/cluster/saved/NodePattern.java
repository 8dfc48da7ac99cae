package dev.keyturn.cluster.saved;

import dev.keyturn.base.BadInputException;
import java.util.List;
import java.util.stream.Stream;

/** Matches nodes by {@code NAME} or {@code DC/NAME}, where {@code *} and {@code ?} are wildcards. */
public record NodePattern(String text) {
    /** Reads a comma list. */
    public static List<NodePattern> parseList(String nodes) {
        List<NodePattern> patterns = Stream.of(nodes.split(",", -1))
                .map(String::strip)
                .distinct()
                .map(NodePattern::new)
                .toList();
        if (patterns.stream()
                .anyMatch(pattern ->
                        pattern.text.isEmpty() || pattern.text.startsWith("/") || pattern.text.endsWith("/"))) {
            throw new BadInputException(
                    "the node list '" + nodes + "' has an empty name",
                    "write names or globs with commas between, like n1,web-*");
        }
        return patterns;
    }

    public boolean matches(NodeId node) {
        int slash = text.indexOf('/');
        return slash < 0
                ? glob(text, node.name())
                : glob(text.substring(0, slash), node.datacenter()) && glob(text.substring(slash + 1), node.name());
    }

    /** Backs up only to the last star, so that no pattern takes exponential time as a regular expression could. */
    private static boolean glob(String pattern, String name) {
        int p = 0;
        int star = -1;
        int resume = 0;
        for (int n = 0; n < name.length(); ) {
            if (p < pattern.length() && pattern.charAt(p) == '*') {
                star = p++;
                resume = n;
            } else if (p < pattern.length() && (pattern.charAt(p) == '?' || pattern.charAt(p) == name.charAt(n))) {
                p++;
                n++;
            } else if (star >= 0) {
                p = star + 1;
                n = ++resume;
            } else {
                return false;
            }
        }
        return pattern.substring(p).chars().allMatch(c -> c == '*');
    }

    @Override
    public String toString() {
        return text;
    }
}
