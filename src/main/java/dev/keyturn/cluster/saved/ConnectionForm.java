package dev.keyturn.cluster.saved;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Secret;
import dev.keyturn.host.HostLogin;
import dev.keyturn.net.Endpoint;
import dev.keyturn.pki.file.Certificates;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import okhttp3.HttpUrl;
import org.jspecify.annotations.Nullable;

/**
 * Turns what was typed, pasted or imported into a {@link Cluster}. Each setter refuses bad input at once.
 *
 * @param <F> the form of one kind, which adds that kind's way to sign in
 */
public abstract sealed class ConnectionForm<F extends ConnectionForm<F>> permits ConsulForm, CockroachForm {
    private static final Pattern NAME = Pattern.compile("[\\p{L}\\p{N}][\\p{L}\\p{N} ._-]{0,63}");

    final String name;
    List<Endpoint> addresses = List.of();
    String caPem = "";

    @Nullable
    String serverName;

    @Nullable
    String via;

    List<Secret> passwords = List.of();
    private final int usualPort;

    /** The form starts as the saved cluster, if one is being edited. */
    ConnectionForm(String name, @Nullable Cluster editing, int usualPort) {
        this.name = checkedName(name);
        this.usualPort = usualPort;
        if (editing != null) {
            addresses = editing.addresses();
            caPem = editing.caPem();
            serverName = editing.serverName();
            via = editing.via();
        }
    }

    abstract F self();

    static String checkedName(String typed) {
        if (!NAME.matcher(typed.strip()).matches()) {
            throw new BadInputException(
                    typed.isBlank() ? "the cluster has no name" : "'" + typed + "' cannot name a cluster",
                    "use up to 64 letters, digits, spaces, dots, dashes and underscores");
        }
        return typed.strip();
    }

    /** Takes addresses that are separated by commas or white space. They are tried in this order. */
    public F addresses(String pasted) {
        if (Stream.of(pasted.split("[,\\s]+", -1)).anyMatch(ConnectionForm::looksLikeToken)) {
            // It would otherwise be looked up in DNS, and repeated in the error.
            throw new BadInputException("an address looks like a token", "give the server's host and port there");
        }
        addresses = Stream.of(pasted.split("[,\\s\\u00a0]+", -1))
                .filter(each -> !each.isEmpty())
                .map(each -> Endpoint.parse(each, usualPort))
                .distinct()
                .toList();
        return self();
    }

    public F authorities(List<X509Certificate> certificates) {
        caPem = Certificates.toPem(certificates.stream().distinct().toList());
        return self();
    }

    /** These passwords open the encrypted files that are read from here on. They are not saved. */
    public F passwords(List<Secret> given) {
        passwords = given;
        return self();
    }

    /** Reads the CAs from a file or a folder. */
    public F caPath(Path path) {
        return authorities(Certificates.readAuthorities(path, passwords));
    }

    /** A blank text removes the server name. */
    public F serverName(String typed) {
        String text = typed.strip();
        try {
            serverName = text.isEmpty()
                    ? null
                    : new HttpUrl.Builder().scheme("https").host(text).build().host();
        } catch (IllegalArgumentException e) {
            throw new BadInputException(
                    "'" + text + "' is not a server name",
                    "write a name from the certificate, like server.dc1.consul",
                    e);
        }
        return self();
    }

    /** A blank text removes the bastion. */
    public F via(String typed) {
        requireNoTokenAsDestination(typed.strip());
        via = typed.isBlank() ? null : new HostLogin(typed.strip(), false).ssh();
        return self();
    }

    public static void requireNoTokenAsDestination(String destination) {
        if (looksLikeToken(destination)) {
            throw new BadInputException("the ssh destination looks like a token", "give the host's name there");
        }
    }

    private static boolean looksLikeToken(String word) {
        return PlainText.hideSecrets(word).equals(Secret.REDACTED);
    }
}
