package dev.keyturn.renewal;

import java.util.Set;

/** Why work on certificates stopped short of its end. */
public record Halt(String code, String message, String hint) {
    /** Resuming after this one or the next two is the administrator's word that it has been done. */
    public static final String CLIENTS_TRUST = "clients-need-bundle";

    public static final String CLIENTS = "outside-clients";
    public static final String CLIENTS_BACK = "clients-go-back";
    public static final String AWAITING = "awaiting-nodes";
    public static final String NEW_NODES = "new-nodes";

    public static final String DOWN_HINT = "start it, or leave it out if it is gone for good (--without NODES)";

    public boolean asksAboutClients() {
        return Set.of(CLIENTS_TRUST, CLIENTS, CLIENTS_BACK).contains(code);
    }
}
