package dev.keyturn.pki.x509;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.PlainText;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import org.bouncycastle.asn1.DEROctetString;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.util.IPAddress;

/** Parses and compares the DNS names and addresses that a new certificate may carry. */
public final class HostNames {
    private static final int MOST = 100;
    private static final String LABEL = "[a-z0-9_]([a-z0-9_-]{0,61}[a-z0-9_])?";
    private static final Pattern DNS = Pattern.compile("(\\*\\.(?=.*\\.))?(" + LABEL + "\\.)*(?!\\d+$)" + LABEL);

    private HostNames() {}

    /** Parses lists with commas or spaces between the names. Each comes once, in lower case. */
    public static List<String> parse(List<String> typed) {
        List<String> names = typed.stream()
                .flatMap(Pattern.compile("[,\\s]+")::splitAsStream)
                .filter(name -> !name.isEmpty())
                .map(HostNames::one)
                .distinct()
                .toList();
        if (names.size() > MOST) {
            throw new BadInputException(
                    names.size() + " names were given", "a certificate takes at most " + MOST + " here");
        }
        return names;
    }

    public static boolean isAddress(String name) {
        return address(name).isPresent();
    }

    /** Returns one spelling for each name, so that they can be compared. */
    public static String canonical(String name) {
        return address(name).map(InetAddress::getHostAddress).orElse(name.toLowerCase(Locale.ROOT));
    }

    /** Encodes a DNS name, an address or a URI. */
    public static GeneralName general(String name) {
        return address(name)
                .map(each -> new GeneralName(GeneralName.iPAddress, new DEROctetString(each.getAddress())))
                .orElseGet(() -> new GeneralName(
                        name.contains("://") ? GeneralName.uniformResourceIdentifier : GeneralName.dNSName, name));
    }

    /** Returns the address that the text spells out. No name is looked up. BouncyCastle's test alone lets some malformed ones by. */
    public static Optional<InetAddress> address(String text) {
        try {
            return IPAddress.isValid(text)
                    ? Optional.of(InetAddress.getByName(text.contains(":") ? "[" + text + "]" : text))
                    : Optional.empty();
        } catch (UnknownHostException e) {
            return Optional.empty();
        }
    }

    private static String one(String typed) {
        String name =
                typed.toLowerCase(Locale.ROOT).replaceFirst("^\\[(.*)]$", "$1").replaceFirst("(?<=.)\\.$", "");
        if (isAddress(name)
                ? canonical(name).matches("0([.:]0)+") || name.matches("(.*\\.)?0\\d+(\\..*)?")
                : name.length() > 253 || !DNS.matcher(name).matches()) {
            throw new BadInputException(
                    "'" + PlainText.shorten(typed, 300) + "' is not the DNS name or IP address of a host",
                    name.matches(".*(://.*|:\\d+)")
                            ? "leave out the scheme and the port"
                            : "write it like db-4.example.com or 10.0.0.4, and an international name in its xn-- form");
        }
        return name;
    }
}
