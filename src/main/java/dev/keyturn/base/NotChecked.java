package dev.keyturn.base;

import static java.util.stream.Collectors.joining;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Collectors;

/** Something that could not be read or reached, so that the result beside it is partial. */
public record NotChecked(String source, String message) {
    /** Returns one entry for each message, with all its sources. */
    public static List<NotChecked> grouped(List<NotChecked> all) {
        return all.stream()
                .collect(Collectors.groupingBy(
                        NotChecked::message, LinkedHashMap::new, Collectors.mapping(NotChecked::source, joining(", "))))
                .entrySet()
                .stream()
                .map(each -> new NotChecked(each.getValue(), each.getKey()))
                .toList();
    }
}
