package dev.keyturn.net;

import java.util.Optional;
import java.util.regex.Pattern;
import okhttp3.HttpUrl;
import org.jspecify.annotations.Nullable;

/**
 * A port that speaks TLS, to be asked for its certificates.
 *
 * @param serverName sent as SNI; null to send the host, unless that is an address
 */
public record TlsEndpoint(
        String host,
        int port,
        Preamble preamble,
        @Nullable String serverName,
        @Nullable Tunnel tunnel) {
    private static final Pattern AUTHORITY = Pattern.compile("(\\[[^\\]]+]|[^\\s:/\\\\@?#]+):\\d{1,5}");

    public TlsEndpoint(String host, int port, Preamble preamble, @Nullable String serverName) {
        this(host, port, preamble, serverName, null);
    }

    /** Tells what has to be said before TLS starts. */
    public enum Preamble {
        NONE,
        CONSUL_RPC,
        POSTGRES,
        /** The probe says nothing first and, if the port hangs up on that, tries each of the others. */
        ANY
    }

    public static TlsEndpoint of(Endpoint endpoint, @Nullable String serverName) {
        return new TlsEndpoint(endpoint.host(), endpoint.port(), Preamble.NONE, serverName);
    }

    /** Parses {@code HOST:PORT}, with an IPv6 address in brackets. */
    public static Optional<TlsEndpoint> parse(String authority, Preamble preamble) {
        HttpUrl url = AUTHORITY.matcher(authority).matches() ? HttpUrl.parse("https://" + authority) : null;
        return Optional.ofNullable(url).map(each -> new TlsEndpoint(each.host(), each.port(), preamble, null));
    }

    public Endpoint address() {
        return new Endpoint(true, host, port);
    }

    public TlsEndpoint named(@Nullable String name) {
        return new TlsEndpoint(host, port, preamble, name, tunnel);
    }

    /** Returns the same port as reached through the tunnel or, given null, directly. */
    public TlsEndpoint through(@Nullable Tunnel way) {
        return new TlsEndpoint(host, port, preamble, serverName, way);
    }

    @Override
    public String toString() {
        return address().authority();
    }
}
