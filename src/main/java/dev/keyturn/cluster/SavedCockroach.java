package dev.keyturn.cluster;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Secret;
import dev.keyturn.net.Endpoint;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A CockroachDB cluster as the administrator described it. With neither a cookie nor a user it is read without a login.
 *
 * @param addresses HTTP ports, tried in turn
 * @param caPem empty to trust the system's CAs
 * @param via the ssh destination through which everything is reached
 */
public record SavedCockroach(
        String name,
        List<Endpoint> addresses,
        String caPem,
        @Nullable String serverName,
        @Nullable Secret cookie,
        @Nullable String user,
        @Nullable Secret password,
        @Nullable String via) {
    public static final int HTTP_PORT = 8080;

    public SavedCockroach {
        if (addresses.isEmpty()) {
            throw new BadInputException("the cluster has no address", "give a node's HTTP address (--cockroach URL)");
        }
        if ((user == null) != (password == null) || (cookie != null && user != null)) {
            throw new BadInputException(
                    "the login is incomplete or has too much", "give a cookie, or a user with a password, or neither");
        }
        if (addresses.stream().anyMatch(address -> !address.tls())) {
            throw new BadInputException("a node that is reached by plain HTTP shows no certificate", "write https://");
        }
    }

    public SavedCockroach named(String other) {
        return new SavedCockroach(ClusterForm.name(other), addresses, caPem, serverName, cookie, user, password, via);
    }

    public SavedCockroach trusting(String pem) {
        return new SavedCockroach(name, addresses, pem, serverName, cookie, user, password, via);
    }

    public SavedCockroach withoutCredentials() {
        return new SavedCockroach(name, addresses, caPem, serverName, null, null, null, via);
    }

    public boolean hasLogin() {
        return cookie != null || user != null;
    }

    /** "cookie", "password" or "none". */
    public String login() {
        return cookie != null ? "cookie" : user != null ? "password" : "none";
    }
}
