package dev.keyturn.cluster.saved;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Secret;
import dev.keyturn.base.Worded;
import dev.keyturn.cockroach.CockroachProfiles;
import dev.keyturn.net.Endpoint;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Describes a CockroachDB cluster as the administrator entered it. With neither a cookie nor a user it is read without a login.
 *
 * @param addresses HTTP ports, tried in turn
 */
public record SavedCockroach(
        String name,
        List<Endpoint> addresses,
        String caPem,
        @Nullable String serverName,
        @Nullable Secret cookie,
        @Nullable String user,
        @Nullable Secret password,
        @Nullable String via)
        implements Cluster {
    public static final int HTTP_PORT = 8080;

    /** Tells how Keyturn signs in. Scripts read the words. */
    public enum Login implements Worded {
        PASSWORD,
        COOKIE,
        NONE
    }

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

    @Override
    public SavedCockroach named(String other) {
        return new SavedCockroach(
                ConnectionForm.checkedName(other), addresses, caPem, serverName, cookie, user, password, via);
    }

    @Override
    public SavedCockroach trusting(String pem) {
        return new SavedCockroach(name, addresses, pem, serverName, cookie, user, password, via);
    }

    @Override
    public SavedCockroach withoutCredentials() {
        return new SavedCockroach(name, addresses, caPem, serverName, null, null, null, via);
    }

    public boolean hasLogin() {
        return cookie != null || user != null;
    }

    @Override
    public boolean lacksCredential() {
        return !hasLogin();
    }

    @Override
    public List<String> commands() {
        return List.of();
    }

    @Override
    public String kind() {
        return "cockroach";
    }

    @Override
    public String caFileName() {
        return CockroachProfiles.CA;
    }

    @Override
    public <R> R match(Function<SavedConsul, R> consul, Function<SavedCockroach, R> cockroach) {
        return cockroach.apply(this);
    }

    public Login loginKind() {
        return cookie != null ? Login.COOKIE : user != null ? Login.PASSWORD : Login.NONE;
    }

    public String login() {
        return loginKind().word();
    }
}
