package dev.keyturn.net;

import dev.keyturn.base.BadInputException;
import dev.keyturn.pki.HostNames;
import java.net.InetAddress;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import okhttp3.HttpUrl;
import org.bouncycastle.util.IPAddress;

/** A host and port to dial. Plain HTTP is possible only to a loopback address. */
public record Endpoint(boolean tls, String host, int port) {
    private static final Pattern SCHEME = Pattern.compile("^([A-Za-z][A-Za-z0-9+.-]*)://");
    private static final Pattern PORT = Pattern.compile("^[^/?#]*:\\d+([/?#].*)?$");

    public Endpoint {
        if (!tls && !isLoopback(host)) {
            throw new BadInputException(
                    "plain HTTP to " + host + " would expose the token",
                    "use the agent's HTTPS port; http:// is accepted only for a loopback address");
        }
    }

    /**
     * Reads an address as people paste it: with no scheme, or with the path of a page in the web UI.
     *
     * @param defaultPort for an address with neither a scheme nor a port; a URL without a port means its scheme's
     */
    public static Endpoint parse(String pasted, int defaultPort) {
        String text = pasted.strip();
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
        String page = url.pathSegments().get(0);
        if (!page.isEmpty() && !page.equals("ui") && !page.equals("v1") && !page.equals("health")) {
            throw new BadInputException(
                    "'" + shown + "' has a path", "give the address at which /v1/ is served, without a path");
        }
        return new Endpoint(
                url.isHttps(), url.host(), hasScheme || PORT.matcher(rest).matches() ? url.port() : defaultPort);
    }

    /** An address of one of Keyturn's own listeners, which has no usual port. Port 0 is not one. */
    public static Endpoint hostAndPort(String typed) {
        String text = typed.strip().replaceFirst("^https://(.*?)/?$", "$1");
        return Listener.parse(text.startsWith(":") ? "0.0.0.0" + text : text, Listener.Preamble.NONE)
                .map(found -> new Endpoint(true, found.host(), found.port()))
                .orElseThrow(() -> new BadInputException(
                        "'" + typed + "' is not an address with a port",
                        "write HOST:PORT, with an IPv6 address in brackets"));
    }

    /** The same, for an address that others dial and that a certificate could name. */
    public static Endpoint advertised(String typed) {
        Endpoint endpoint = hostAndPort(typed);
        if (endpoint.isWildcard() || endpoint.host.contains("*")) {
            throw new BadInputException(
                    "nobody can dial " + endpoint.authority(),
                    "give the name or address by which other machines reach it");
        }
        return new Endpoint(true, HostNames.parse(List.of(endpoint.host)).get(0), endpoint.port);
    }

    /** From lists with commas or spaces between their entries. */
    public static List<Endpoint> advertised(List<String> typed) {
        return typed.stream()
                .flatMap(Pattern.compile("[,\\s]+")::splitAsStream)
                .filter(each -> !each.isEmpty())
                .map(Endpoint::advertised)
                .toList();
    }

    /** Whether it stands for every address of a machine. */
    public boolean isWildcard() {
        return HostNames.address(host).filter(InetAddress::isAnyLocalAddress).isPresent();
    }

    public static boolean isLoopback(String host) {
        return host.equals("localhost")
                || HostNames.address(host)
                        .filter(InetAddress::isLoopbackAddress)
                        .isPresent();
    }

    public String authority() {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }

    @Override
    public String toString() {
        return (tls ? "https://" : "http://") + authority();
    }
}
