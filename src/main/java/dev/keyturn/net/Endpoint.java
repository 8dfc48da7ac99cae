package dev.keyturn.net;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.PlainText;
import dev.keyturn.pki.x509.HostNames;
import java.net.InetAddress;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import okhttp3.HttpUrl;
import org.bouncycastle.util.IPAddress;

/**
 * A host and port to dial, or a Unix socket. Plain HTTP is possible only to a loopback address, and over such a socket.
 *
 * @param prefix the path under which a proxy serves the API, such as {@code /consul}; empty for none
 * @param socket the path of the Unix socket; empty for none
 */
public record Endpoint(boolean tls, String host, int port, String prefix, String socket) {
    private static final String UNIX = "unix://";

    /** The servers' own paths begin with these. What stands before one of these is a proxy's prefix. */
    private static final Set<String> PAGES = Set.of("", "ui", "v1", "health", "_status", "_admin");

    private static final Pattern SCHEME = Pattern.compile("^([A-Za-z][A-Za-z0-9+.-]*)://");
    private static final Pattern PORT = Pattern.compile("^[^/?#]*:\\d+([/?#].*)?$");

    public Endpoint {
        // Earlier preferences have neither.
        prefix = requireNonNullElse(prefix, "");
        socket = requireNonNullElse(socket, "");
        if (!tls && !isLoopback(host)) {
            throw new BadInputException(
                    "plain HTTP to " + host + " would expose the token",
                    "use the agent's HTTPS port; http:// is accepted only for a loopback address");
        }
    }

    public Endpoint(boolean tls, String host, int port) {
        this(tls, host, port, "", "");
    }

    /**
     * Reads an address as people paste it: with no scheme, with a proxy's prefix, or with the path of a page in the web UI.
     *
     * @param defaultPort for an address with neither a scheme nor a port; a URL without a port means its scheme's
     */
    public static Endpoint parse(String pasted, int defaultPort) {
        String text = pasted.strip();
        if (text.regionMatches(true, 0, UNIX, 0, UNIX.length())) {
            return ofSocket(text.substring(UNIX.length()));
        }
        Matcher scheme = SCHEME.matcher(text);
        boolean hasScheme = scheme.find();
        String rest = hasScheme ? text.substring(scheme.end()) : text;
        if (IPAddress.isValidIPv6(rest)) {
            rest = "[" + rest + "]";
        }
        HttpUrl url = HttpUrl.parse((hasScheme ? scheme.group() : "https://") + rest);
        // Only the part before any query or password is repeated: either may be a secret.
        String shown = text.replaceAll("[?#].*", "").replaceAll("[^/]*@", "");
        if (url == null || rest.isEmpty() || rest.startsWith("/")) {
            throw new BadInputException("'" + shown + "' is not an address", "write HOST:PORT or https://HOST:PORT");
        }
        if (!url.username().isEmpty() || !url.password().isEmpty()) {
            throw new BadInputException(
                    "the address of " + url.host() + " holds a user name",
                    "leave it out; Keyturn signs in with the token");
        }
        String prefix = url.encodedPathSegments().stream()
                .takeWhile(segment -> !PAGES.contains(segment))
                .map(segment -> "/" + segment)
                .collect(joining());
        if (!PlainText.hideSecrets(prefix).equals(prefix)) {
            throw new BadInputException("the path in '" + shown + "' looks like a token", "leave it out");
        }
        return new Endpoint(
                url.isHttps(),
                url.host(),
                hasScheme || PORT.matcher(rest).matches() ? url.port() : defaultPort,
                prefix,
                "");
    }

    private static Endpoint ofSocket(String path) {
        // ssh would take a colon for the end of the path.
        if (!path.matches("/[^:\\p{Cc}]+")) {
            throw new BadInputException(
                    "'" + UNIX + path + "' is not an address",
                    "write a socket's whole path, like unix:///run/consul.sock");
        }
        return new Endpoint(false, "localhost", 80, "", path);
    }

    /** Parses an address of one of Keyturn's own listeners, which has no usual port. Port 0 is not one. */
    public static Endpoint hostAndPort(String typed) {
        String text = typed.strip().replaceFirst("^https://(.*?)/?$", "$1");
        return TlsEndpoint.parse(text.startsWith(":") ? "0.0.0.0" + text : text, TlsEndpoint.Preamble.NONE)
                .map(found -> new Endpoint(true, found.host(), found.port()))
                .orElseThrow(() -> new BadInputException(
                        "'" + typed + "' is not an address with a port",
                        "write HOST:PORT, with an IPv6 address in brackets"));
    }

    /** Parses an address that others dial and that a certificate could name. */
    public static Endpoint advertised(String typed) {
        Endpoint endpoint = hostAndPort(typed);
        if (endpoint.isWildcard() || endpoint.host.contains("*")) {
            throw new BadInputException(
                    "nobody can dial " + endpoint.authority(),
                    "give the name or address by which other machines reach it");
        }
        return new Endpoint(true, HostNames.parse(List.of(endpoint.host)).get(0), endpoint.port);
    }

    /** Parses lists of such addresses, with commas or spaces between their entries. */
    public static List<Endpoint> advertised(List<String> typed) {
        return typed.stream()
                .flatMap(Pattern.compile("[,\\s]+")::splitAsStream)
                .filter(each -> !each.isEmpty())
                .map(Endpoint::advertised)
                .toList();
    }

    /** Returns whether it stands for every address of a machine. */
    public boolean isWildcard() {
        return HostNames.address(host).filter(InetAddress::isAnyLocalAddress).isPresent();
    }

    public static boolean isLoopback(String host) {
        return host.equals("localhost")
                || HostNames.address(host)
                        .filter(InetAddress::isLoopbackAddress)
                        .isPresent();
    }

    /** Returns HOST:PORT, or a socket's path. */
    public String authority() {
        if (!socket.isEmpty()) {
            return socket;
        }
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }

    @Override
    public String toString() {
        return (!socket.isEmpty() ? UNIX : tls ? "https://" : "http://") + authority() + prefix;
    }
}
