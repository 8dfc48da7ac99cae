package dev.keyturn.base;

import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;

/** Something that could not be read or reached, so that the result beside it is partial. */
public record NotChecked(String source, String message) {
    /** Returns one entry for each message, with all its sources. */
    public static List<NotChecked> grouped(List<NotChecked> all) {
        Map<String, StringJoiner> sources = new LinkedHashMap<>();
        for (NotChecked each : all) {
            sources.computeIfAbsent(each.message, any -> new StringJoiner(", ")).add(each.source);
        }
        return sources.entrySet().stream()
                .map(each -> new NotChecked(each.getValue().toString(), each.getKey()))
                .toList();
    }

    /** Returns one entry for each message, with its first few sources. */
    public static List<NotChecked> summarised(List<NotChecked> all) {
        Map<String, Set<String>> sources = new LinkedHashMap<>();
        all.forEach(each -> sources.computeIfAbsent(each.message, any -> new LinkedHashSet<>())
                .add(each.source));
        return sources.entrySet().stream()
                .map(each -> new NotChecked(PlainText.few(each.getValue()), each.getKey()))
                .toList();
    }
}
