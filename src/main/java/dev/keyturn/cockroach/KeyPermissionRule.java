package dev.keyturn.cockroach;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;

/**
 * Decides which private keys a node will load. A key must be for its owner alone. From 22.1 on, one that root owns may also be
 * readable by the server's own group.
 *
 * @param version empty for a current one
 * @param lifted the server's environment switches the check off
 * @param serverGroup the number of the server's group, or empty if it is not known
 */
public record KeyPermissionRule(String version, boolean lifted, String serverGroup) {
    public static final String VARIABLE = "COCKROACH_SKIP_KEY_PERMISSION_CHECK";

    /** Tells what the node would do with a key at its next start or reload. */
    public enum Verdict {
        LOADS,
        REFUSES,
        /** It depends on the server's group. */
        UNKNOWN
    }

    /** Returns whether that value of the {@link #VARIABLE} switches the check off. */
    public static boolean isLiftedBy(String value) {
        return Set.of("1", "t", "T", "true", "True", "TRUE").contains(value);
    }

    /** Returns the verdict of a current server that has this process's group and environment, on a file with POSIX modes. */
    public static Verdict here(Path key) throws IOException {
        Path self = Path.of("/proc/self");
        return new KeyPermissionRule(
                        "",
                        isLiftedBy(System.getenv().getOrDefault(VARIABLE, "")),
                        Files.exists(self)
                                ? Files.getAttribute(self, "unix:gid").toString()
                                : "")
                .on(
                        PosixFilePermissions.toString(Files.getPosixFilePermissions(key)),
                        Files.getAttribute(key, "unix:uid").equals(0),
                        Files.getAttribute(key, "unix:gid").toString());
    }

    /** The mode is such as {@code rw-r-----}, and the group is the number of the file's. */
    public Verdict on(String mode, boolean ownedByRoot, String group) {
        if (lifted || mode.endsWith("------")) {
            return Verdict.LOADS;
        }
        if (!ownedByRoot || !mode.endsWith("r-----") || version.matches("v?(\\d|1\\d|2[01])\\..*")) {
            return Verdict.REFUSES;
        }
        if (serverGroup.isEmpty()) {
            return Verdict.UNKNOWN;
        }
        return serverGroup.equals(group) ? Verdict.LOADS : Verdict.REFUSES;
    }
}
