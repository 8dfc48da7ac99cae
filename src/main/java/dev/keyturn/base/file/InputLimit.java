package dev.keyturn.base.file;

import dev.keyturn.base.BadInputException;

/** The most that Keyturn reads of each kind of input. The table in docs/limits.md follows this one. */
public enum InputLimit {
    CREDENTIAL("a token, password, key or request", 1),
    TARGET_LIST("a list of targets", 4),
    HOLDER("a configuration file or another holder of a token", 4),
    CERTIFICATES("a file of certificates or preferences", 128),
    REPLY("an answer of a server, a node or a command", 256);

    /** What is read is also decoded and parsed, which takes several times its size. */
    private static final int SHARE_OF_HEAP = 12;

    private final String kind;
    private final int mebibytes;

    InputLimit(String kind, int mebibytes) {
        this.kind = kind;
        this.mebibytes = mebibytes;
    }

    /** Returns the stated limit, or less where the heap could not take that much. */
    public int bytes() {
        long affordable = Math.max(1, (Runtime.getRuntime().maxMemory() / SHARE_OF_HEAP) >> 20);
        return (int) Math.min(mebibytes, affordable) << 20;
    }

    public BadInputException exceededBy(String name) {
        int allowed = bytes() >> 20;
        return new BadInputException(
                name + " is larger than " + allowed + " MiB, the limit for " + kind,
                "check that it is the one you meant"
                        + (allowed < mebibytes
                                ? "; a larger heap (KEYTURN_JAVA_OPTIONS=-Xmx4g) allows up to " + mebibytes + " MiB"
                                : ""));
    }
}
