package dev.keyturn.token.journal;

import java.util.List;

/** What a token's procedure is for. Each is a rotation with some of its phases left out. */
public enum Purpose {
    /** A successor is made and delivered, and the old token is deleted. */
    ROTATION(
            "token",
            "rotation",
            "rotate",
            "Rotated",
            List.of("Issue", "Deliver", "Trial"),
            List.of("Restore", "Deliver back", "Trial")),
    /** A token is made and delivered, in place of another secret or of none. */
    CREATION(
            "creation",
            "creation",
            "create",
            "Created",
            List.of("Issue", "Deliver"),
            List.of("Check", "Take back", "Trial")),
    /** A token that exists is delivered in the same way. */
    DELIVERY(
            "delivery", "delivery", "deliver", "Delivered", List.of("Check", "Deliver"), List.of("Check", "Take back")),
    /** A token is deleted on trial, and has no successor. */
    RETIREMENT("retirement", "retirement", "retire", "Retired", List.of("Search", "Trial"), List.of("Restore"));

    /** This is its kind in JSON, which is a promise to scripts. */
    public final String kind;

    public final String noun;
    public final String verb;
    public final String past;

    @SuppressWarnings("ImmutableEnumChecker") // The list cannot be changed.
    private final List<List<String>> phases;

    Purpose(String kind, String noun, String verb, String past, List<String> forward, List<String> back) {
        this.kind = kind;
        this.noun = noun;
        this.verb = verb;
        this.past = past;
        this.phases = List.of(forward, back);
    }

    public List<String> phases(boolean reverse) {
        return phases.get(reverse ? 1 : 0);
    }

    /** Returns whether it is about the new token alone. What the holders had before stays as it is, if it is a token at all. */
    public boolean isHandover() {
        return this == CREATION || this == DELIVERY;
    }

    /** Returns whether it deletes that token, where that is the outgoing one. */
    public boolean removes(TokenSide side) {
        return side == TokenSide.OLD ? !isHandover() : this == ROTATION || this == CREATION;
    }
}
