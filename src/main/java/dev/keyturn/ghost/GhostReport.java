package dev.keyturn.ghost;

import dev.keyturn.base.NotChecked;
import dev.keyturn.base.PlainText;
import java.util.List;
import java.util.stream.Stream;

/**
 * Holds what a scan found.
 *
 * @param aside the registrations that are no ghosts, but which Keyturn has quarantined, or whose agent is down
 * @param agents how many were compared with the catalog
 * @param withoutDisk how many of those could not be searched for latent ghosts
 */
public record GhostReport(
        List<Ghost> ghosts,
        List<Finding> aside,
        List<NotChecked> unchecked,
        long agents,
        long services,
        long withoutDisk) {
    /** Returns the ghosts, and then what is aside. */
    public List<Finding> findings() {
        return Stream.concat(ghosts.stream().map(Finding::of), aside.stream()).toList();
    }

    /** Says how much was looked at. */
    public String coverage() {
        return "Compared " + PlainText.count(services, "service") + " on " + PlainText.count(agents, "agent")
                + " with the catalog."
                + (withoutDisk == 0
                        ? ""
                        : " Without host access, latent ghosts stay unseen on "
                                + (withoutDisk == agents ? "all" : withoutDisk) + " of them.");
    }
}
