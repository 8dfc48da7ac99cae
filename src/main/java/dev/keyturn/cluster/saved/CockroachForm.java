package dev.keyturn.cluster.saved;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Secret;
import org.jspecify.annotations.Nullable;

/** Adds a CockroachDB cluster's login to the shared fields. */
public final class CockroachForm extends ConnectionForm<CockroachForm> {
    private @Nullable Secret cookie;
    private @Nullable String user;
    private @Nullable Secret password;

    public CockroachForm(String name, @Nullable SavedCockroach editing) {
        super(name, editing, SavedCockroach.HTTP_PORT);
        if (editing != null) {
            cookie = editing.cookie();
            user = editing.user();
            password = editing.password();
        }
    }

    @Override
    CockroachForm self() {
        return this;
    }

    @Override
    public CockroachForm addresses(String pasted) {
        if (pasted.matches("(?s).*postgres(ql)?://.*")) {
            throw new BadInputException("that is an address for SQL", "give a node's HTTP address, often on port 8080");
        }
        return super.addresses(pasted);
    }

    public CockroachForm noLogin() {
        cookie = null;
        user = null;
        password = null;
        return this;
    }

    public CockroachForm cookie(Secret session) {
        noLogin();
        cookie = session;
        return this;
    }

    /** A blank user, or an empty password, keeps the saved one. */
    public CockroachForm password(String typedUser, Secret typedPassword) {
        cookie = null;
        user = typedUser.isBlank() ? user : typedUser.strip();
        password = typedPassword.isEmpty() ? password : typedPassword;
        if (user == null || password == null) {
            throw new BadInputException(
                    user == null ? "no user was given for the password" : "no password was given for " + user,
                    "give both");
        }
        return this;
    }

    public SavedCockroach build() {
        return new SavedCockroach(name, addresses, caPem, serverName, cookie, user, password, via);
    }
}
