package dev.keyturn.rotation;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** What checking a token or a place turns up. */
final class Findings {
    final List<Blocker> blockers = new ArrayList<>();
    final List<String> warnings = new ArrayList<>();
    /** A file holder is a server's configuration, and names the token as the initial management token. */
    boolean inServerConfiguration;

    static List<Blocker> open(List<Blocker> blockers, Set<Blocker.Code> accepted) {
        return blockers.stream()
                .filter(blocker -> !blocker.code().canBeAccepted() || !accepted.contains(blocker.code()))
                .toList();
    }

    void block(Blocker.Code code, String message, String remedy) {
        blockers.add(new Blocker(code, message, remedy));
    }

    void warn(String warning) {
        warnings.add(warning);
    }

    void add(Findings more) {
        blockers.addAll(more.blockers);
        warnings.addAll(more.warnings);
        inServerConfiguration |= more.inServerConfiguration;
    }
}
