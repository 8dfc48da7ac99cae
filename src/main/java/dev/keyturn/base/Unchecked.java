package dev.keyturn.base;

import static java.util.stream.Collectors.joining;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Collectors;

/** Something that could not be read or reached, so that the result beside it is partial. */
public record Unchecked(String source, String message) {
    /** Returns one entry for each message, with all its sources. */
    public static List<Unchecked> grouped(List<Unchecked> all) {
        return all.stream()
                .collect(Collectors.groupingBy(
                        Unchecked::message, LinkedHashMap::new, Collectors.mapping(Unchecked::source, joining(", "))))
                .entrySet()
                .stream()
                .map(each -> new Unchecked(each.getValue(), each.getKey()))
                .toList();
    }
}
