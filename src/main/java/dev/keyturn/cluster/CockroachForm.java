package dev.keyturn.cluster;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Secret;
import dev.keyturn.net.Endpoint;
import dev.keyturn.pki.Certificates;
import java.security.cert.X509Certificate;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Turns what was typed or pasted into a {@link SavedCockroach}. Each setter refuses bad input at once. */
public final class CockroachForm {
    private final String name;
    private List<Endpoint> addresses = List.of();
    private String caPem = "";
    private @Nullable String serverName;
    private @Nullable Secret cookie;
    private @Nullable String user;
    private @Nullable Secret password;
    private @Nullable String via;

    /** It starts as the saved cluster, if one is being edited. */
    public CockroachForm(String name, @Nullable SavedCockroach editing) {
        this.name = ClusterForm.name(name);
        if (editing != null) {
            addresses = editing.addresses();
            caPem = editing.caPem();
            serverName = editing.serverName();
            cookie = editing.cookie();
            user = editing.user();
            password = editing.password();
            via = editing.via();
        }
    }

    public CockroachForm addresses(String pasted) {
        if (pasted.matches("(?s).*postgres(ql)?://.*")) {
            throw new BadInputException("that is an address for SQL", "give a node's HTTP address, often on port 8080");
        }
        addresses = ClusterForm.endpoints(pasted, SavedCockroach.HTTP_PORT);
        return this;
    }

    public CockroachForm authorities(List<X509Certificate> certificates) {
        caPem = Certificates.toPem(certificates.stream().distinct().toList());
        return this;
    }

    /** Blank for none. */
    public CockroachForm serverName(String typed) {
        serverName = ClusterForm.hostName(typed);
        return this;
    }

    /** Blank for none. */
    public CockroachForm via(String typed) {
        via = ClusterForm.bastion(typed);
        return this;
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
