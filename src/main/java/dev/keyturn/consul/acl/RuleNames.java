package dev.keyturn.consul.acl;

import dev.keyturn.consul.client.Permission;
import dev.keyturn.consul.service.Service;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;

/**
 * Holds every name that a token's rules could speak of. Consul matches a rule's name whole or as a prefix, so it gives one answer
 * for all names that start with the same of these. This reads no rule: it only spares questions, and errs towards more names.
 */
record RuleNames(List<String> longestFirst) {
    private static final Pattern BARE = Pattern.compile("[\\p{L}\\p{N}_.-]+");
    private static final Pattern SPELT_OTHERWISE = Pattern.compile("\\\\|<<|\\$\\{");

    /** Questions with equal ones get the same answer. */
    record Likeness(String resource, String access, String prefix, boolean whole) {}

    /** Returns empty if some name may be hidden, by an escape or in a template. Roles are to be replaced by their grants. */
    static Optional<RuleNames> of(List<Grant> grants, Function<Grant, Optional<String>> rulesOfPolicy) {
        Set<String> names = new HashSet<>(Set.of(""));
        for (Grant grant : grants) {
            switch (grant.kind()) {
                case NODE_IDENTITY, SERVICE_IDENTITY ->
                    names.addAll(List.of(grant.name(), Service.sidecarOf(grant.name())));
                case POLICY -> {
                    Optional<String> rules = rulesOfPolicy
                            .apply(grant)
                            .filter(text -> !SPELT_OTHERWISE.matcher(text).find());
                    if (rules.isEmpty()) {
                        return Optional.empty();
                    }
                    // What stands between two strings counts too, since a comment may hold a lone quote.
                    names.addAll(List.of(rules.get().split("\"", -1)));
                    BARE.matcher(rules.get()).results().forEach(word -> names.add(word.group()));
                }
                default -> {
                    return Optional.empty();
                }
            }
        }
        Comparator<String> byLength = Comparator.comparingInt(String::length);
        return Optional.of(
                new RuleNames(names.stream().sorted(byLength.reversed()).toList()));
    }

    Likeness likeness(Permission right, String name) {
        for (String prefix : longestFirst) {
            if (name.startsWith(prefix)) {
                return new Likeness(right.resource(), right.access(), prefix, name.length() == prefix.length());
            }
        }
        throw new AssertionError("every name starts with the empty one");
    }
}
