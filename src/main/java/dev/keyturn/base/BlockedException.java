package dev.keyturn.base;

import java.util.List;

/** Blockers stand in the way. Nothing was changed. */
public final class BlockedException extends KeyturnException {
    private final List<Blocker> blockers;

    public BlockedException(List<Blocker> blockers) {
        super(blockers.get(0).code(), blockers.get(0).message(), blockers.get(0).remedy());
        this.blockers = List.copyOf(blockers);
    }

    public List<Blocker> blockers() {
        return blockers;
    }
}
