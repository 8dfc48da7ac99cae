package dev.keyturn.procedure.model;

/** Follows a running procedure. It is called from the procedure's threads. */
public interface ProgressListener {
    ProgressListener NONE = new ProgressListener() {};

    /** Is told of the procedure, or of one of its members. */
    default void changed(Status status) {}

    /** Is told what the procedure is doing or waiting for just now. */
    default void doing(String activity) {}

    /** Is told of a trial, at each look that it takes. */
    default void watching(TrialProgress trial) {}
}
