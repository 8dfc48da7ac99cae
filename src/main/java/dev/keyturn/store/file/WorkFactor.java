package dev.keyturn.store.file;

/** Argon2id's cost. */
public record WorkFactor(int memoryKib, int passes, int lanes) {
    /** This is RFC 9106's second recommendation, in one lane because the derivation runs on one thread. */
    public static final WorkFactor STANDARD = new WorkFactor(64 * 1024, 3, 1);

    /** This is the most that a file may ask for, so that a crafted header cannot exhaust the machine. */
    static final WorkFactor CAP = new WorkFactor(512 * 1024, 10, 8);

    boolean isAllowed() {
        return lanes >= 1
                && lanes <= CAP.lanes
                && passes >= 1
                && passes <= CAP.passes
                && memoryKib >= 8 * lanes
                && memoryKib <= CAP.memoryKib;
    }
}
