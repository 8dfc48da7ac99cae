package dev.keyturn.ghost;

import dev.keyturn.base.NotChecked;
import dev.keyturn.base.PlainText;
import dev.keyturn.consul.service.Registration;
import java.util.List;

/**
 * What a scan found.
 *
 * @param agents how many were compared with the catalog
 * @param withoutDisk how many of those could not be searched for latent ghosts
 */
public record GhostReport(
        List<Ghost> ghosts,
        List<Aside> aside,
        List<NotChecked> unchecked,
        long agents,
        long services,
        long withoutDisk) {
    /** A registration that is no ghost, but which Keyturn has quarantined, or whose agent is down. */
    public record Aside(String node, Registration registration, boolean quarantined, boolean agentDown) {}

    /** How much was looked at, in words. */
    public String coverage() {
        return "Compared " + PlainText.count(services, "service") + " on " + PlainText.count(agents, "agent")
                + " with the catalog."
                + (withoutDisk == 0
                        ? ""
                        : " Without host access, latent ghosts stay unseen on "
                                + (withoutDisk == agents ? "all" : withoutDisk) + " of them.");
    }
}
