package dev.keyturn.ui.common;

/** What a view is given to work with. */
public record Desk(Session session, Dialogs dialogs, Navigation navigation) {}
