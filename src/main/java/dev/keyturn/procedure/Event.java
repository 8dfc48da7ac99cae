package dev.keyturn.procedure;

/** What the engine writes to the activity log. */
public enum Event {
    STARTED("rotation-started", "began"),
    PAUSED("rotation-paused", "paused"),
    WAITING("rotation-waiting", "waiting"),
    APPROVED("rotation-approved", "approved"),
    RESUMED("rotation-resumed", "resumed"),
    DONE("rotation-done", "done"),
    ROLLBACK_STARTED("rollback-started", "began to roll back"),
    ROLLED_BACK("rotation-rolled-back", "rolled back"),
    FORGOTTEN("rotation-forgotten", "forgotten");

    public final String action;
    final String words;

    Event(String action, String words) {
        this.action = action;
        this.words = words;
    }
}
