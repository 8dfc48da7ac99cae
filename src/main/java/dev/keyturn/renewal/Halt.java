package dev.keyturn.renewal;

import dev.keyturn.base.KeyturnException;
import java.util.Optional;
import java.util.Set;

/** Why work on certificates stopped short of its end. */
public record Halt(String code, String message, String hint) {

    public static final String CLIENTS_TRUST = "clients-need-bundle";

    public static final String CLIENTS = "outside-clients";
    public static final String CLIENTS_BACK = "clients-go-back";
    public static final String AWAITING = "awaiting-nodes";
    public static final String NEW_NODES = "new-nodes";

    public static final String DOWN_HINT = "start it, or leave it out if it is gone for good (--without NODES)";

    /** What only the administrator can say. A plain resume says none of it. */
    public enum Consent {
        /** Outside clients have what the pause asked for. */
        CLIENTS("clients"),
        /** The files of the nodes that have joined, as the pause listed them, may be replaced. */
        NEW_NODES(Halt.NEW_NODES);

        private final String word;

        Consent(String word) {
            this.word = word;
        }

        /** What follows {@code --confirm}. */
        public String word() {
            return word;
        }
    }

    /** What it takes to get past this pause, if trying again is not enough. */
    public Optional<Consent> consent() {
        return asksAboutClients()
                ? Optional.of(Consent.CLIENTS)
                : Optional.of(Consent.NEW_NODES).filter(each -> code.equals(NEW_NODES));
    }

    public KeyturnException failure() {
        return new KeyturnException(code, message, hint);
    }

    public boolean asksAboutClients() {
        return Set.of(CLIENTS_TRUST, CLIENTS, CLIENTS_BACK).contains(code);
    }
}
