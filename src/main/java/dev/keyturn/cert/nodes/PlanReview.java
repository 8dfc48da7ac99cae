package dev.keyturn.cert.nodes;

import dev.keyturn.base.Blocker;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.PlainText;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;

/** What planning turns up. It is safe for many threads. */
public final class PlanReview {
    private final Set<Blocker> blockers = Collections.synchronizedSet(new LinkedHashSet<>());
    private final Map<String, Set<String>> warnings = new LinkedHashMap<>();
    private final Set<NotChecked> unchecked = Collections.synchronizedSet(new LinkedHashSet<>());

    public void block(ErrorCode code, String message, String remedy) {
        blockers.add(new Blocker(code, message, remedy));
    }

    public void add(Blocker blocker) {
        blockers.add(blocker);
    }

    public void warn(String warning) {
        warn("", warning);
    }

    /** A warning that is said once, with the names of all its nodes for {@code %s}. */
    public synchronized void warn(String node, String warning) {
        warnings.computeIfAbsent(warning, text -> new TreeSet<>()).add(node);
    }

    public void skip(NotChecked what) {
        unchecked.add(what);
    }

    public List<Blocker> blockers() {
        return blockers.stream()
                .sorted(Comparator.comparing(Blocker::code).thenComparing(Blocker::message))
                .toList();
    }

    public synchronized List<String> warnings() {
        return warnings.entrySet().stream()
                .map(each -> each.getValue().contains("")
                        ? each.getKey()
                        : each.getKey().replaceFirst("%s", Matcher.quoteReplacement(PlainText.few(each.getValue()))))
                .toList();
    }

    public List<NotChecked> unchecked() {
        return List.copyOf(unchecked);
    }
}
