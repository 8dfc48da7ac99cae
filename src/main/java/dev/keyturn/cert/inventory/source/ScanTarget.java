package dev.keyturn.cert.inventory.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.file.InputFiles;
import dev.keyturn.base.file.InputLimit;
import dev.keyturn.net.TlsEndpoint;
import java.io.File;
import java.net.URLDecoder;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Something to inspect that belongs to no cluster. */
public sealed interface ScanTarget {
    // A list may have thousands of lines.
    Pattern QUOTED = Pattern.compile("^([\"'])(.*)\\1$");
    Pattern URL = Pattern.compile("([A-Za-z][A-Za-z0-9+.-]*)://(?:[^/?#]*@)?([^/?#]*).*");
    Pattern AFTER_PORT = Pattern.compile("(:\\d+)/.*");

    /** A file, or a folder with all below it. */
    record Place(Path path) implements ScanTarget {}

    /** A port that speaks TLS. */
    record Port(TlsEndpoint listener) implements ScanTarget {}

    /** Content from standard input or the clipboard. */
    @SuppressWarnings("ArrayRecordComponent") // It is read once, and never compared.
    record Given(String name, byte[] content) implements ScanTarget {}

    /** A file that exists wins over an address of the same spelling. No error repeats a URL's password or query. */
    static ScanTarget parse(String typed) {
        String text = QUOTED.matcher(typed.strip()).replaceFirst("$2");
        Matcher url = URL.matcher(text);
        if (url.matches()) {
            return ofUrl(url.group(1).toLowerCase(Locale.ROOT), url.group(2), text);
        }
        if (text.isEmpty()) {
            throw new BadInputException("a target is empty", "give a file, a folder, HOST:PORT or a URL");
        }
        Optional<TlsEndpoint> listener = new File(text).exists()
                ? Optional.empty()
                : TlsEndpoint.parse(AFTER_PORT.matcher(text).replaceFirst("$1"), TlsEndpoint.Preamble.ANY);
        return listener.<ScanTarget>map(Port::new).orElseGet(() -> new Place(InputFiles.path(text)));
    }

    /** Reads certificates in any of their text forms, or else a list of targets. No error repeats a line that may be a key's. */
    static List<ScanTarget> pasted(String text) {
        if (text.length() > InputLimit.CERTIFICATES.bytes()) {
            throw InputLimit.CERTIFICATES.exceededBy("the pasted text");
        }
        if (text.contains("-----")
                || Pattern.compile("(?<![\\w+/.-])(M[A-Za-z0-9+/]{43}|LS0t[A-Za-z0-9+/]{40})")
                        .matcher(text)
                        .find()) {
            return List.of(new Given("the pasted text", text.getBytes(UTF_8)));
        }
        List<ScanTarget> targets = TargetList.entries(text, "the pasted text").stream()
                .map(ScanTarget::parse)
                .toList();
        if (targets.isEmpty()) {
            throw new BadInputException(
                    "nothing was given", "give a file, a folder or HOST:PORT, or paste a certificate");
        }
        return targets;
    }

    private static ScanTarget ofUrl(String scheme, String authority, String text) {
        if (scheme.equals("file")) {
            String path = text.replaceFirst("^[^/]*//[^/]*", "");
            String escaped = path.replace("+", "%2B").replaceAll("%(?!\\p{XDigit}{2})", "%25");
            return new Place(InputFiles.path(URLDecoder.decode(escaped, UTF_8)));
        }
        if (scheme.equals("http")) {
            throw new BadInputException("http://" + authority + " has no certificate", "write https://");
        }
        boolean postgres = scheme.startsWith("postgres");
        String withPort = authority.matches(".*:\\d+") ? authority : authority + (postgres ? ":5432" : ":443");
        return new Port(TlsEndpoint.parse(withPort, postgres ? TlsEndpoint.Preamble.POSTGRES : TlsEndpoint.Preamble.ANY)
                .orElseThrow(() -> new BadInputException(
                        "'" + scheme + "://" + authority + "' is not an address",
                        "write HOST:PORT or https://HOST:PORT")));
    }
}
